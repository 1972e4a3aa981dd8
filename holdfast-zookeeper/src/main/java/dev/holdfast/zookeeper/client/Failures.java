package dev.holdfast.zookeeper.client;

import dev.holdfast.ConfigurationException;
import dev.holdfast.HoldfastException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.util.Text;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;

/** Turns ZooKeeper's error codes into Holdfast's exceptions. */
public final class Failures {

    private Failures() {}

    public static HoldfastException of(Code code, NodePaths layout) {
        KeeperException cause = KeeperException.create(code);
        String root = Text.quote(layout.root());
        return switch (code) {
            case NOAUTH ->
                new ConfigurationException(
                        "ZooKeeper denies this client access to " + root
                                + ". Check the user and password in the URI, and the ACLs of that path.",
                        cause);
            case INVALIDACL ->
                new ConfigurationException(
                        "ZooKeeper refuses the ACL for new nodes. Check the URI's acl: the scheme auth needs a client that"
                                + " has authenticated.",
                        cause);
            case AUTHFAILED, SESSIONCLOSEDREQUIRESASLAUTH ->
                new ConfigurationException(
                        "ZooKeeper refuses this client's authentication. Check the credentials, and which schemes the"
                                + " servers require.",
                        cause);
            case UNIMPLEMENTED ->
                new ConfigurationException("this ZooKeeper is too old. Use version 3.6 or later.", cause);
            case EPHEMERALONLOCALSESSION ->
                new ConfigurationException(
                        "this ZooKeeper keeps sessions local, so they cannot hold locks. Set localSessionsUpgradingEnabled=true on the servers.",
                        cause);
            case NOCHILDRENFOREPHEMERALS ->
                new ConfigurationException(
                        "an ephemeral node is in the way of " + root + ". Give Holdfast a path of its own.", cause);
            case CONNECTIONLOSS, SESSIONMOVED ->
                new StoreUnavailableException("the connection to ZooKeeper was lost", cause);
            case SESSIONEXPIRED -> new StoreUnavailableException("the session with ZooKeeper has ended", cause);
            default -> new StoreUnavailableException("ZooKeeper answered " + code, cause);
        };
    }
}
