package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.Mutex;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.testkit.redis.RedisGroup;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SentinelGroup;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What must hold behind Sentinel and in a cluster alike. Every master has one replica. */
abstract class FailoverScenario<G extends RedisGroup> extends GroupScenario<G> {

    /** Has the replica take over while the master lives. */
    abstract void promoteReplica();

    /** Kills the master, and waits for the next. */
    abstract void replaceDeadMaster();

    /** Returns what this topology adds to the smallest ACL. */
    abstract String extraRules();

    @Test
    void holdersKeepTheirLeasesAndWaitersCarryOnWhenTheMasterDies() {
        holdAndWaitThrough(this::replaceDeadMaster);
    }

    @Test
    void holdersKeepTheirLeasesAndWaitersCarryOnWhenTheMasterIsDemoted() {
        holdAndWaitThrough(this::promoteReplica);
    }

    @Test
    void aHolderIsToldWhenItsGrantDidNotSurviveTheFailover() {
        // No regular renewal falls within this test.
        Holdfast a = clients.connect(builder -> builder.leaseTime(ofSeconds(1000)));
        RedisServer old = store.masterOf(NAME);
        group.cutReplication();
        Lease lease = take(a);
        Losses losses = Losses.of(lease);

        promoteReplica();

        losses.await(Reason.GONE_FROM_STORE);
        assertThat(store.masterOf(NAME)).isNotSameAs(old);
        try (Lease next = take(clients.connect())) {
            assertThat(next.token()).isGreaterThan(lease.token());
        }
    }

    @Test
    void afterAnEmptyRestartTheHolderIsToldAndTheNextTokenIsHigher() {
        Lease lease = take(withLongLease());
        Losses losses = Losses.of(lease);
        CompletableFuture<Lease> waiter = queueUp(clients.connect().getMutex(NAME));

        // Or the replica might be promoted first, and bring the grant back.
        RedisServer master = store.masterOf(NAME);
        List<RedisServer> replicas = group.nodes().stream()
                .filter(node -> node.strings("ROLE").get(0).equals("slave"))
                .toList();
        group.cutReplication();
        master.stop();
        replicas.forEach(RedisServer::restart);
        master.restart();

        losses.await(Reason.GONE_FROM_STORE);
        try (Lease next = resultOf(waiter)) {
            assertThat(next.token()).isGreaterThan(lease.token());
        }
    }

    @Test
    void nobodyNoticesThatScriptsAreFlushed() {
        Holdfast a = with("replicas=1", ofSeconds(3));
        Holdfast b = clients.connect();
        group.commandOnAll("SCRIPT", "FLUSH");
        Lease lease = take(a);
        group.commandOnAll("SCRIPT", "FLUSH");
        awaitRenewal(lease);
        CompletableFuture<Lease> waiter = queueUp(b.getMutex(NAME));
        group.commandOnAll("SCRIPT", "FLUSH");
        lease.close();

        resultOf(waiter).close();
        assertThat(clients.logged("ERROR")).isEmpty();
    }

    @Test
    void theSmallestAclIsNeverRefusedAnything() {
        String uri = asUser(Acl.smallest() + " " + extraRules());

        Acl.exercise(clients.connect(builder -> builder.uri(uri)), clients.connect(builder -> builder.uri(uri)));

        assertThat(group.nodes())
                .allSatisfy(node -> assertThat(node.command("ACL", "LOG")).isEqualTo(List.of()));
    }

    @Test
    void withoutWaitConfigInfoScriptOrPubSubWaitersPollAndSaySoOnce() {
        String uri = asUser("~holdfast:* resetchannels +@all -wait -config -info -script -role -@pubsub");
        Holdfast b = clients.connect(builder -> builder.uri(uri));

        Acl.exercise(clients.connect(), b);

        assertThat(clients.logged("WARN")).singleElement().asString().contains("waiters will poll");
        fails(GroupFixture.with(uri, "replicas=1"), ConfigurationException.class, "refused WAIT", "?replicas=");
    }

    @Test
    void awkwardNamesWork() {
        Holdfast a = clients.connect();
        Holdfast b = clients.connect();
        for (String name : List.of("订单:42", "a b", "a{b", "}x", "{}x", "a*", "{t}x", "a\r\nb")) {
            Lease lease = take(a, name);
            CompletableFuture<Lease> waiter = queueUp(b.getMutex(name));
            lease.close();
            resultOf(waiter).close();
        }
    }

    @Test
    void aGrantThatNoReplicaConfirmsIsUndoneWithAClearError() {
        Mutex mutex = with("replicas=1", ofSeconds(30)).getMutex(NAME);
        resultOf(mutex.acquireAsync()).close();
        group.cutReplication();

        assertUnconfirmed(catchThrowable(mutex::tryAcquire));
        assertUnconfirmed(catchThrowable(() -> mutex.acquire(ofMillis(600))));

        within(PROMPTLY, () -> assertThat(store.lockResidue()).isEmpty());
        CompletableFuture<Lease> untimed = mutex.acquireAsync();
        group.restoreReplication();
        resultOf(untimed).close();
    }

    @Test
    void aConfirmedGrantSurvivesAFailoverThatFollowsAtOnce() {
        Holdfast b = clients.connect();
        Lease lease = take(with("replicas=1", ofSeconds(40)));
        group.cutReplication();

        promoteReplica();

        eventually(() -> assertThat(store.masterOf(NAME).keys()).contains(GroupFixture.lockKey(NAME)));
        assertThat(catchThrowable(() -> b.getMutex(NAME).acquire(ofSeconds(2))))
                .isInstanceOf(LockTimeoutException.class);
        lease.close();
    }

    private void holdAndWaitThrough(Runnable failover) {
        Lease lease = take(withLongLease());
        CompletableFuture<Lease> waiter = queueUp(clients.connect().getMutex(NAME));
        RedisServer old = store.masterOf(NAME);
        awaitReplication();

        failover.run();

        RedisServer next = store.masterOf(NAME);
        long calls = scriptCalls(next);
        eventually(() -> assertThat(scriptCalls(next)).isGreaterThan(calls + 3));
        awaitRenewal(lease);
        if (old.isRunning()) {
            long before = scriptCalls(old);
            awaitRenewal(lease);
            awaitRenewal(lease);
            assertThat(scriptCalls(old)).as("scripts on the demoted master").isEqualTo(before);
        }
        // In a cluster, a demoted master still passes wake-ups on.
        if (!old.isRunning() || group instanceof SentinelGroup) {
            awaitListenersAwayFrom(old, 2);
        }
        assertThat(waiter).isNotDone();
        lease.close();
        try (Lease after = resultOf(waiter)) {
            assertThat(after.token()).isGreaterThan(lease.token());
        }
    }

    private String asUser(String rules) {
        group.nodes().forEach(node -> Acl.setUser(node, "reset on >pw " + rules));
        group.commandOnAll("ACL", "LOG", "RESET");
        return group.uri().replaceFirst("://([^@]*@)?", "://app:pw@");
    }

    private static void assertUnconfirmed(Throwable error) {
        assertThat(error)
                .isInstanceOf(StoreUnavailableException.class)
                .hasMessageContainingAll(NAME, "0 of the 1 required replicas");
    }
}
