package com.example.store;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Election.Candidate;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.contract.support.Clients;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** On a store with no optional capability, locks and elections work, and every other feature says what it needs. */
class MissingCapabilityTest {
    private static final String NAME = "report";

    private final Clients clients = new Clients(new ExampleFixture(ExampleStoreProvider.SERVER));
    private final Holdfast a = clients.connect();
    private final Holdfast b = clients.connect();

    @AfterEach
    void leavesNothingBehind() {
        clients.close();
    }

    @Test
    void askingWhoHoldsNeedsInspection() {
        assertNeeds("InspectableStore", a.getMutex(NAME)::holder);
        assertNeeds("InspectableStore", a.getLock(NAME)::holder);
        assertNeeds("InspectableStore", a.getLock(NAME)::isLocked);
        assertNeeds("InspectableStore", a.getSemaphore(NAME, 3)::availablePermits);
        assertNeeds("InspectableStore", a.getElection(NAME)::leader);
        assertNeeds("InspectableStore", () -> a.admin().list("*", 10));
        assertNeeds("InspectableStore", () -> a.admin().inspect(NAME));
    }

    /** The first thing that each lacks is the inspection which {@code RevocableStore} includes. */
    @Test
    void endingAnothersLeaseIsRefusedAndEndsNothing() throws InterruptedException {
        try (Lease lease = a.getMutex(NAME).ownedBy("job-7").acquire()) {
            assertNeeds("InspectableStore", () -> b.admin().revoke(NAME, lease.id(), "stuck"));
            assertNeeds("InspectableStore", () -> b.admin().forceRelease(NAME, "stuck"));
            assertNeeds("InspectableStore", () -> b.getMutex(NAME).release("job-7"));

            lease.checkValid();
            assertThat(b.getMutex(NAME).tryAcquire()).isEmpty();
        }
    }

    @Test
    void aJobNeedsMarksAndDoesNotRun() {
        AtomicBoolean ran = new AtomicBoolean();
        Instant tick = Instant.parse("2030-01-01T12:00:00Z");

        assertNeeds("MarkStore", () -> a.getJob(NAME).run(tick, lease -> ran.set(true)));
        assertNeeds("MarkStore", () -> {
            throw failureOf(a.getJob(NAME).runAsync(tick, WAIT_LIMIT, lease -> completedFuture(ran.getAndSet(true))));
        });
        assertThat(ran).isFalse();
    }

    @Test
    void aTaskToDoOnceNeedsMarksAndDoesNotRun() {
        AtomicBoolean ran = new AtomicBoolean();

        assertNeeds("MarkStore", () -> a.getOnce(NAME).run(lease -> ran.set(true)));
        assertNeeds("MarkStore", () -> a.admin().jobs("*", 10));
        assertThat(ran).isFalse();
    }

    @Test
    void aDelayedReleaseIsRefusedAndTheLeaseStays() throws InterruptedException {
        try (Lease lease = a.getMutex(NAME).acquire()) {
            assertNeeds("DelayedReleaseStore", () -> lease.closeAfter(ofMillis(500)));
            lease.checkValid();
        }
    }

    @Test
    void findingAndBreakingDeadlocksNeedNotices() {
        assertNeeds("NoticeStore", a.admin()::deadlocks);
        assertNeeds("NoticeStore", () -> clients.connect(builder -> builder.breakDeadlocks(true)));
    }

    @Test
    void aWaitThatIsLongEnoughForANoticeIsServedWithoutOne() throws InterruptedException {
        Lease held = a.getMutex(NAME).acquire();
        CompletableFuture<Lease> first = a.getMutex(NAME).acquireAsync();
        throughout(ofMillis(1500), () -> assertThat(first).isNotDone());
        held.close();
        resultOf(first).close();
    }

    @Test
    void aFollowerWaitsAndThenSucceedsTheLeader() throws InterruptedException {
        Candidate leader = a.getElection(NAME).join();
        long token = leader.awaitLeadership().token();
        try (Candidate follower = b.getElection(NAME).join()) {
            assertThat(follower.awaitLeadership(ofMillis(50))).isEmpty();
            leader.close();
            assertThat(follower.awaitLeadership().token()).isGreaterThan(token);
        }
    }

    private static void assertNeeds(String capability, ThrowingCallable feature) {
        assertThatThrownBy(feature)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("does not implement " + capability);
    }
}
