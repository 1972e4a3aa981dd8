package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofSeconds;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.contract.support.Clients;
import dev.holdfast.engine.client.Client;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.zookeeper.ZooKeeperEnsemble;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;

/** A test with a name of its own, a client that is never disturbed, and a proxy through which others can connect. */
public abstract class Scenario {
    /** The shortest session that a client asks for. */
    protected static final Duration SESSION = ofSeconds(4);

    protected final ZooKeeperFixture zooKeeper = ZooKeeperFixture.SHARED;
    protected final String name = "order:" + UUID.randomUUID();
    final Clients clients = new Clients(zooKeeper);
    final FaultProxy proxy = FaultProxy.opaque(zooKeeper.port());
    protected final Holdfast other = clients.connect();

    @AfterEach
    void leavesNothingBehind() {
        try (proxy) {
            proxy.heal();
            clients.close();
        }
    }

    Holdfast throughProxy(Duration leaseTime) {
        return clients.connect(
                builder -> builder.uri(ZooKeeperEnsemble.uriOf(proxy.port())).leaseTime(leaseTime));
    }

    static Request request(String name, String id, Share share) {
        return new Request(
                name, id, 30_000, new Claimant(new Claimant.Origin("app", "host", 7), "main", null), share, true);
    }

    Lease take(Holdfast client) {
        return resultOf(client.getMutex(name).acquireAsync());
    }

    protected static ZooKeeperStore storeOf(Holdfast client) {
        return (ZooKeeperStore) ((Client) client).connectedStore().orElseThrow();
    }

    static CompletableFuture<Reason> lossOf(Lease lease) {
        CompletableFuture<Reason> loss = new CompletableFuture<>();
        lease.onLost(news -> loss.complete(news.reason()));
        return loss;
    }
}
