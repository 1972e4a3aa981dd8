package dev.holdfast.redis.store.connection;

import dev.holdfast.ConfigurationException;
import dev.holdfast.HoldfastException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.redis.store.config.AccessSettings;
import dev.holdfast.redis.store.config.RedisSettings;
import dev.holdfast.redis.store.config.RedisSettings.Layout;
import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.netty.channel.ConnectTimeoutException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what Lettuce and Redis report into errors that name the cause and the fix. */
public final class ErrorTranslator {
    private static final Pattern MIXED_SLOTS = Pattern.compile(
            "cross.?slot|(same|single|one|different) (hash )?(slot|shard|node)", Pattern.CASE_INSENSITIVE);

    private static final Pattern CANNOT_SERVE = Pattern.compile("\\b(READONLY|MASTERDOWN|LOADING) |stale replica");
    private static final Pattern REFUSAL =
            Pattern.compile("NOPERM|ACL failure|The user executing the script|[Uu]nknown (Redis )?command");

    private final RedisSettings redis;
    private final AccessSettings access;
    private final boolean sentinel;
    private final String server;
    /** Whether the address is the cluster's or the Sentinels' word, and not the user's. */
    private final boolean announced;

    ErrorTranslator(RedisSettings redis, AccessSettings access, ServerAddress address, boolean sentinel) {
        this.redis = redis;
        this.access = access;
        this.sentinel = sentinel;
        this.server = (sentinel ? "The Sentinel at " : "Redis at ") + address;
        this.announced = !redis.seeds().contains(address);
    }

    /** Explains why a connection could not be opened. */
    public HoldfastException ofConnect(Throwable failure) {
        if (Futures.unwrap(failure) instanceof HoldfastException explained) {
            return explained;
        }
        List<Throwable> causes = causesOf(failure);
        if (has(causes, NoCredentials.class)) {
            return unavailable(
                    "was not contacted, because the credentials provider gave no credentials (" + rootMessage(causes)
                            + ")",
                    failure);
        }
        if (has(causes, Error.class) && !has(causes, LinkageError.class)) {
            return ofOwnFault(failure);
        }
        if (has(causes, RedisCommandExecutionException.class)) {
            return ofReply(rootMessage(causes));
        }
        if (has(causes, LinkageError.class)) {
            return ofMismatchedJars(failure);
        }
        if (has(causes, UnknownHostException.class)) {
            return unavailable("has a host name that is unknown. Check its spelling.", failure);
        }
        if (has(causes, BlockingLookups.Stalled.class)) {
            return unavailable(
                    "has a host name that was not resolved within " + Text.of(redis.timeout()) + ". Check DNS.",
                    failure);
        }
        if (has(causes, ConnectTimeoutException.class)) {
            return unavailable(
                    "accepted no connection within " + Text.of(redis.timeout()) + ". Check the host and the firewall.",
                    failure);
        }
        if (has(causes, ConnectException.class)) {
            return unavailable("refused the connection. Check the port, and that Redis is running.", failure);
        }
        if (isAboutCertificate(failure)) {
            String cure = !announced
                    ? "use the host name that it was issued for."
                    : "issue it for that announced address or for a host name in the URI, or have the server announce"
                            + " the name in its certificate ("
                            + (redis.layout() == Layout.CLUSTER
                                    ? "cluster-announce-hostname and cluster-preferred-endpoint-type"
                                    : "the Sentinels' announce-hostnames")
                            + ").";
            return new ConfigurationException(
                    server + " has a TLS certificate that was not accepted (" + rootMessage(causes)
                            + "). Name its CA with ?tlsCa=ca.pem, and " + cure,
                    failure);
        }
        boolean silent = has(causes, RedisCommandTimeoutException.class);
        if (redis.tls() != null) {
            return unavailable(
                    "did not complete the TLS handshake. If that port is not for TLS, use " + schemes(false) + "."
                            + " If it asks for a client certificate, give tlsCert and tlsKey.",
                    failure);
        }
        return unavailable(
                silent
                        ? "accepted the connection, but did not answer within " + Text.of(redis.timeout())
                                + ". Check that the port is Redis's, and that the server is not stalled."
                        : "closed the connection without an answer. If it requires TLS, use " + schemes(true) + ".",
                failure);
    }

    /** Explains a class or a method that Lettuce or Netty did not find. */
    public static ConfigurationException ofMismatchedJars(Throwable failure) {
        return new ConfigurationException(
                "The Netty or Lettuce jars on the class path do not match (" + rootMessage(causesOf(failure))
                        + "). Lettuce 7 needs Netty 4.2. Import one version of io.netty:netty-bom.",
                failure);
    }

    /** Explains why a call of the script failed. */
    public HoldfastException ofScript(Throwable failure) {
        List<Throwable> causes = causesOf(failure);
        if (has(causes, Error.class)) {
            return ofOwnFault(failure);
        }
        if (has(causes, RedisCommandTimeoutException.class)) {
            return unavailable("did not answer within " + Text.of(redis.timeout()), failure);
        }
        return has(causes, RedisCommandExecutionException.class)
                ? ofReply(rootMessage(causes))
                : unavailable("broke the connection (" + rootMessage(causes) + ")", failure);
    }

    /** Explains a throw in this process, for which the server is not to blame. */
    public StoreUnavailableException ofOwnFault(Throwable failure) {
        return unavailable("could not be used, because this process threw " + Futures.unwrap(failure), failure);
    }

    /** Explains why a plain command failed. */
    public HoldfastException ofCommand(Throwable failure, String command) {
        String reply = rootMessage(causesOf(failure));
        if (mentions(reply, "No such master")) {
            return misconfigured("watches no master named " + Text.quote(redis.master()) + ". Check ?master=.");
        }
        if (mentions(reply, "cluster support disabled")) {
            return misconfigured("is not part of a cluster. Use " + scheme(Layout.SINGLE) + ".");
        }
        if (sentinel && mentions(reply, "unknown command")) {
            return misconfigured("is not a Sentinel. Give the Sentinels' ports, usually 26379, or use "
                    + scheme(Layout.SINGLE) + " for one server.");
        }
        if (mentions(reply, "NOPERM", "unknown command", "unknown subcommand")) {
            return misconfigured("refused " + command + ": " + Text.quote(access.conceal(reply)) + ". Allow it"
                    + (command.equals("WAIT") ? ", or leave out ?replicas=." : "."));
        }
        return ofScript(failure);
    }

    /** Explains an error reply. It has no cause attached, as a server may echo the password in its reply. */
    public HoldfastException ofReply(String reply) {
        if (mentions(reply, "WRONGPASS", "invalid password", "invalid username")) {
            return misconfigured("rejected the user name or password. Check "
                    + (sentinel ? "sentinelUser and sentinelPassword" : "them") + "; write a % in them as %25.");
        }
        if (mentions(reply, "NOAUTH")) {
            return misconfigured("requires a password. "
                    + (sentinel
                            ? "Give it as ?sentinelPassword=."
                            : "Write the URI as " + scheme(redis.layout()) + "[user]:password@host:port."));
        }
        if (mentions(reply, "AUTH")) {
            return misconfigured("takes no password, but one was given. Remove it from the URI.");
        }
        if (mentions(reply, "DB index", "SELECT is not allowed")) {
            return misconfigured("has no database " + redis.database() + ". Use a lower number.");
        }
        String said = Text.quote(access.conceal(reply));
        if (redis.layout() != Layout.CLUSTER && (reply.startsWith("MOVED ") || reply.startsWith("ASK "))) {
            return misconfigured("is a node of a cluster. Use " + scheme(Layout.CLUSTER) + ".");
        }
        if (redis.layout() == Layout.SINGLE && isAboutMixedSlots(reply)) {
            return misconfigured("is sharded: " + said + ". Give every client ?sharded=true.");
        }
        if (reply.startsWith("CLUSTERDOWN")) {
            return unavailable(
                    "answered " + said + ". With cluster-require-full-coverage no, a dead shard stops no other.", null);
        }
        if (redis.layout() == Layout.SINGLE && mentions(reply, "unknown command 'EVAL", "unknown command `EVAL")) {
            return misconfigured(
                    "runs no scripts. Allow scripts, or if it is a Sentinel, use " + scheme(Layout.SENTINEL) + ".");
        }
        if (isRefusal(reply)) {
            return misconfigured("refused a command: " + said + ". Allow scripts on the keys that start with "
                    + Text.quote(redis.prefix()) + ", and the commands that they run. ACL LOG shows what was refused.");
        }
        if (mentions(reply, "WRONGTYPE")) {
            return misconfigured("has foreign data under the prefix " + Text.quote(redis.prefix())
                    + ". Choose another with ?prefix=, or upgrade if a later Holdfast wrote it.");
        }
        return unavailable("answered " + said, null);
    }

    /** Explains a {@code WAIT} that counted too few. */
    public StoreUnavailableException unconfirmed(long count, long waitMillis) {
        return unavailable(
                "had " + count + " of the " + redis.replicas() + " required replicas confirm within " + waitMillis
                        + " ms. Check replication, or lower ?replicas=.",
                null);
    }

    /** Returns the same failure for an operation that is known not to have run. */
    public static NotSentException notSent(RuntimeException cause) {
        NotSentException failure = new NotSentException(cause.getMessage(), cause.getCause());
        failure.addSuppressed(cause);
        return failure;
    }

    public static boolean isAboutMixedSlots(String reply) {
        return MIXED_SLOTS.matcher(reply).find();
    }

    /** Tells whether the server says that it is no working master, so that another may have taken over. */
    public static boolean cannotServe(String reply) {
        return CANNOT_SERVE.matcher(reply).find();
    }

    static boolean isAboutCertificate(Throwable failure) {
        return has(causesOf(failure), CertificateException.class);
    }

    /** Tells whether an attempt to connect reached no server at all. */
    static boolean foundNobody(Throwable failure) {
        return has(causesOf(failure), ConnectException.class);
    }

    /** Tells whether a reply says that the server lacks a command, or forbids it to this user. */
    public static boolean isRefusal(String reply) {
        return REFUSAL.matcher(reply).find();
    }

    public static boolean isForbidden(Throwable failure) {
        return failure instanceof RedisCommandExecutionException
                && mentions(String.valueOf(failure.getMessage()), "NOPERM");
    }

    public StoreUnavailableException unavailable(String what, @Nullable Throwable cause) {
        return new StoreUnavailableException(server + " " + what, cause);
    }

    private ConfigurationException misconfigured(String what) {
        return new ConfigurationException(server + " " + what);
    }

    private String scheme(Layout layout) {
        return layout.scheme(redis.tls() != null) + "://";
    }

    private String schemes(boolean tls) {
        return redis.layout().scheme(tls) + ":// and not " + redis.layout().scheme(!tls) + "://";
    }

    private static boolean mentions(String reply, String... words) {
        return Stream.of(words).anyMatch(reply::contains);
    }

    private static boolean has(List<Throwable> causes, Class<? extends Throwable> type) {
        return causes.stream().anyMatch(type::isInstance);
    }

    private static String rootMessage(List<Throwable> causes) {
        Throwable root = causes.get(causes.size() - 1);
        String message = root.getMessage();
        return message == null ? root.getClass().getSimpleName() : message;
    }

    private static List<Throwable> causesOf(Throwable failure) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable cause = failure; cause != null && !causes.contains(cause); cause = cause.getCause()) {
            causes.add(cause);
        }
        return causes;
    }

    /** The user's credentials provider failed or stalled. */
    static final class NoCredentials extends RuntimeException {
        private static final long serialVersionUID = 1L;

        NoCredentials(Throwable cause) {
            super(cause);
        }
    }
}
