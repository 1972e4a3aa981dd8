package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.contract.support.Clients;
import dev.holdfast.redis.process.LockProcess;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * The setting of a fault test: a Redis of its own, a proxy before it, and a client that connects directly. Clients
 * have the default lease unless a test is about time, so that a grant which is left behind cannot lapse unnoticed.
 */
abstract class Scenario {
    /** Contains no word by which the proxy picks out an operation. */
    static final String NAME = "order:42";

    final RedisServer redis = RedisServer.start();
    final RedisFixture store = new RedisFixture(redis);
    final FaultProxy proxy = FaultProxy.before(redis);
    final Clients clients = new Clients(store);

    Holdfast direct;

    @BeforeEach
    void connectAndLoadScripts() {
        direct = clients.connect();
        take(direct).close();
    }

    @AfterEach
    void leavesNothingBehind() {
        try (redis;
                proxy;
                clients) {
            proxy.heal();
        }
    }

    Holdfast proxied() {
        return clients.connect(builder -> builder.uri(proxy.uri()));
    }

    Holdfast proxied(Duration lease) {
        return clients.connect(builder -> builder.uri(proxy.uri()).leaseTime(lease));
    }

    static Lease take(Holdfast client) {
        return client.getMutex(NAME).tryAcquire().orElseThrow(() -> new AssertionError(NAME + " is busy"));
    }

    /** Starts a {@link LockProcess}, which at once asks for the lock. */
    ChildJvm startProcess(Duration lease) {
        return ChildJvm.start(LockProcess.class, redis.uri(), lease.toString(), NAME);
    }

    boolean isHeldInRedis() {
        return redis.integer("EXISTS", RedisFixture.lockKey(NAME)) == 1;
    }

    long queuedClients() {
        return redis.integer("ZCARD", RedisFixture.queueKey(NAME));
    }

    /** Returns a value that changes with every grant, even one that is over before a test can see it. */
    Object tokenCounter() {
        return redis.command("GET", RedisFixture.TOKEN_COUNTER);
    }

    /** Returns how many operations the clients behind the proxy have sent. */
    long scriptCalls() {
        return proxy.requests("EVALSHA") + proxy.requests("EVAL");
    }

    /** Waits until the lock is between renewals, so that a bound of one period or lease has room for a round trip. */
    void awaitMidPeriod(Duration lease) {
        eventually(() -> assertThat(redis.integer("PTTL", RedisFixture.lockKey(NAME)) * 100 / lease.toMillis())
                .isBetween(74L, 84L));
    }

    /** Asks both the holder and Redis. */
    void assertHeld(Lease lease) {
        lease.checkValid();
        assertThat(direct.getMutex(NAME).holder().orElseThrow().token()).hasValue(lease.token());
    }
}
