package dev.holdfast.engine.acquire;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Election;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.client.ClientBuilder;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** However many calls an application makes, its renewals go first. */
class OverloadTest {
    @AutoClose
    private final Simulation world = new Simulation();

    @Test
    void aRenewalDoesNotQueueBehindTheTimersOfWaiters() {
        Node a = world.addNode(new ClientBuilder().leaseTime(ofSeconds(5)));
        Node b = world.addNode();
        Lease lease = a.client.getMutex("held").tryAcquire().orElseThrow();
        List<Object> others = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            others.add(b.client.getMutex("busy" + i).tryAcquire().orElseThrow());
            others.add(a.client.getMutex("busy" + i).acquireAsync());
        }
        a.sent.clear();

        // The timer thread has fallen behind: every waiter's repeat was due before the renewal.
        world.pause(ofSeconds(2));

        assertThat(a.sent).hasSizeGreaterThan(1000);
        assertThat(a.sent.indexOf("renew")).isBetween(0, 10);
        assertThat(lease.isValid()).isTrue();
        assertThat(others).hasSize(2000);
    }

    @Test
    void aCallPastTheLimitIsRefusedAtOnceAndCostsTheStoreNothing() {
        Node a = world.addNode(new ClientBuilder().maxPendingCalls(3));
        Lease busy = world.addNode().client.getMutex("busy").tryAcquire().orElseThrow();
        List<CompletableFuture<Lease>> waiting = Stream.generate(a.client.getMutex("busy")::acquireAsync)
                .limit(3)
                .toList();
        a.sent.clear();

        assertThat(List.<ThrowingCallable>of(
                        a.client.getMutex("free")::acquire,
                        a.client.getLock("free")::tryLock,
                        a.client.getSemaphore("free", 2)::tryAcquire,
                        a.client.getMultiLock("free", "too")::acquire,
                        () -> a.client.getJob("free").run(Instant.EPOCH, lease -> {}),
                        () -> {
                            throw a.client
                                    .getMutex("free")
                                    .acquireAsync()
                                    .handle((lease, failure) -> failure)
                                    .join();
                        }))
                .allSatisfy(call -> assertThatThrownBy(call)
                        .isInstanceOf(StoreUnavailableException.class)
                        .hasMessageContainingAll("\"free\"", "3 calls", "maxPendingCalls"));

        assertThat(a.sent).isEmpty();
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
        assertThat(busy.isValid()).isTrue();
    }

    @Test
    void aFullClientStillRenewsAndReleases() {
        Node a = world.addNode(new ClientBuilder().maxPendingCalls(1));
        Lease held = a.client.getMutex("held").tryAcquire().orElseThrow();
        CompletableFuture<Lease> next = a.client.getMutex("held").acquireAsync();

        world.advance(ofSeconds(100));
        assertThat(held.isValid()).isTrue();
        held.close();

        assertThat(next).succeedsWithin(ofSeconds(10));
    }

    @Test
    void onlyCallsThatStillWaitCount() {
        Node a = world.addNode(new ClientBuilder().maxPendingCalls(1));
        Lease busy = world.addNode().client.getMutex("busy").tryAcquire().orElseThrow();
        List<Lease> held = new ArrayList<>();

        for (int i = 0; i < 5; i++) {
            held.add(a.client.getMultiLock("a" + i, "b" + i).tryAcquire().orElseThrow());
            assertThat(a.client.getMutex("busy").tryAcquire()).isEmpty();
            assertThat(a.client.getMutex("busy").acquireAsync().cancel(true)).isTrue();
            CompletableFuture<Lease> timed = a.client.getMutex("busy").acquireAsync(ofSeconds(1));
            world.advance(ofSeconds(2));
            assertThat(timed)
                    .failsWithin(ofSeconds(10))
                    .withThrowableThat()
                    .withCauseInstanceOf(LockTimeoutException.class);
        }

        assertThat(held).allMatch(Lease::isValid);
        assertThat(busy.isValid()).isTrue();
    }

    @Test
    void aCandidateThatWasRefusedStandsOnceThereIsRoom() throws InterruptedException {
        Node a = world.addNode(new ClientBuilder().maxPendingCalls(1));
        Lease busy = world.addNode().client.getMutex("busy").tryAcquire().orElseThrow();
        CompletableFuture<Lease> waiting = a.client.getMutex("busy").acquireAsync();

        try (Election.Candidate candidate = a.client.getElection("leader").join()) {
            waiting.cancel(true);
            world.advance(ofSeconds(10));

            assertThat(candidate.awaitLeadershipAsync()).succeedsWithin(ofSeconds(10));
        }
        assertThat(busy.isValid()).isTrue();
    }
}
