package dev.holdfast.engine.recipes;

import static dev.holdfast.Job.Outcome.ALREADY_DONE;
import static dev.holdfast.Job.Outcome.RAN;
import static dev.holdfast.Job.Outcome.RUNNING_ELSEWHERE;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Job;
import dev.holdfast.Job.Outcome;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Instances that cross, stall and crash, on a clock that moves only when told. */
class JobTimingTest {
    private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");
    private static final Instant ONE = NOON.plus(ofHours(1));

    @AutoClose
    private final Simulation world = new Simulation();

    private final Node a = world.addNode();
    private final Node b = world.addNode();
    private final Node c = world.addNode();
    private final List<Instant> runs = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> work = new CompletableFuture<>();

    @Test
    void aLateInstanceDoesNotTouchTheLock() {
        assertThat(run(a, NOON, ZERO)).isCompletedWithValue(RAN);

        assertThat(run(b, NOON, ZERO)).isCompletedWithValue(ALREADY_DONE);
        assertThat(b.sent).doesNotContain("acquire");
    }

    @Test
    void aClaimedRunLastsUntilItsLeaseIsClosed() throws InterruptedException {
        JobView job = (JobView) a.client.getJob("x");

        try (Lease lease = job.start(NOON).run().lease()) {
            assertThat(run(b, ONE, ZERO)).isCompletedWithValue(RUNNING_ELSEWHERE);
            lease.checkValid();
        }

        assertThat(job.start(NOON).run()).isNull();
        assertThat(run(b, ONE, ZERO)).isCompletedWithValue(RAN);
    }

    @Test
    void aCrashedRunCountsAsRunningUntilItsLeaseLapsesAndIsNeverRepeated() {
        startLongRun();
        a.trips = () -> Trip.LOST;

        world.advance(ofSeconds(29));
        assertThat(run(b, NOON, ZERO)).isCompletedWithValue(RUNNING_ELSEWHERE);
        world.advance(ofSeconds(1));
        assertThat(run(b, NOON, ZERO)).isCompletedWithValue(ALREADY_DONE);
        assertThat(run(b, ONE, ZERO)).isCompletedWithValue(RAN);
        assertThat(runs).containsExactly(ONE);
    }

    @Test
    void anInstanceThatHoldsTheLockOnlyToCheckDoesNotCostTheNextTick() {
        CompletableFuture<Outcome> checker = slowCheckerAfter(() -> work.complete(true));

        CompletableFuture<Outcome> next = run(c, ONE, ZERO);
        assertThat(next).isNotDone();
        world.advance(ofMillis(800));

        assertThat(checker).isCompletedWithValue(ALREADY_DONE);
        assertThat(next).isCompletedWithValue(RAN);
    }

    @Test
    void norDoesOneThatChecksAfterACrash() {
        CompletableFuture<Outcome> checker = slowCheckerAfter(() -> {
            a.trips = () -> Trip.LOST;
            world.advance(ofMillis(29_990));
        });

        CompletableFuture<Outcome> next = run(c, ONE, ZERO);
        world.advance(ofMillis(800));

        assertThat(checker).isCompletedWithValue(ALREADY_DONE);
        assertThat(next).isCompletedWithValue(RAN);
    }

    @Test
    void aCheckerThatDiesIsNeverReportedAsARun() {
        var unused = slowCheckerAfter(() -> work.complete(true));
        b.trips = () -> Trip.LOST;

        CompletableFuture<Outcome> timed = run(c, ONE, ZERO);
        CompletableFuture<Outcome> patient = run(c, ONE, ofMinutes(1));
        world.advance(ofMillis(999));
        assertThatThrownBy(() -> timed.getNow(null)).hasCauseInstanceOf(LockTimeoutException.class);
        world.advance(ofSeconds(30));

        assertThat(patient).isCompletedWithValue(RAN);
    }

    @Test
    void anInstanceThatWithdrawsBeforeItStartsLeavesTheTickToTheOthers() {
        b.trips = () -> new Trip(ofMillis(50), ofMillis(50));
        CompletableFuture<Outcome> withdrawn = run(b, NOON, ZERO);
        world.advance(ofMillis(220));
        CompletableFuture<Outcome> other = run(c, NOON, ZERO);
        assertThat(other).isNotDone();

        withdrawn.cancel(false);
        world.advance(ofMillis(200));

        assertThat(other).isCompletedWithValue(RAN);
        assertThat(runs).containsExactly(NOON);
    }

    @Test
    void aTickThatIsBeingRecordedRunsEvenIfTheReplyIsLostAndTheCallIsCancelled() {
        AtomicInteger operations = new AtomicInteger();
        a.trips = () -> operations.incrementAndGet() == 4 ? new Trip(ZERO, null) : Trip.INSTANT;
        CompletableFuture<Outcome> call = run(a, NOON, ofSeconds(1));
        assertThat(run(b, NOON, ZERO)).isCompletedWithValue(RUNNING_ELSEWHERE);

        call.cancel(false);
        world.advance(ofSeconds(2));

        assertThat(runs).containsExactly(NOON);
    }

    @Test
    void aSilentStoreIsAnErrorWithinASecondOfTheWait() {
        a.trips = () -> Trip.LOST;
        CompletableFuture<Outcome> call = run(a, NOON, ZERO);

        world.advance(ofMillis(999));

        assertThatThrownBy(() -> call.getNow(null)).hasCauseInstanceOf(StoreUnavailableException.class);
    }

    @Test
    void soIsOneThatFallsSilentWhileTheTickIsRecorded() {
        a.trips = () -> a.sent.contains("setMark") ? new Trip(ZERO, null) : Trip.INSTANT;
        CompletableFuture<Outcome> call = run(a, NOON, ZERO);

        world.advance(ofMillis(999));

        assertThatThrownBy(() -> call.getNow(null))
                .cause()
                .isInstanceOf(StoreUnavailableException.class)
                .hasMessageContaining("may be used up");
        assertThat(b.client.getLock("x").isLocked()).isFalse();
        world.advance(ofSeconds(5));
        assertThat(runs).isEmpty();
        assertThat(run(b, NOON, ZERO)).isCompletedWithValue(ALREADY_DONE);
    }

    @Test
    void aLongWaitAlsoSaysThatTheTickMayBeUsedUp() {
        a.trips = () -> a.sent.contains("setMark") ? Trip.LOST : Trip.INSTANT;
        CompletableFuture<Outcome> call = run(a, NOON, ofMinutes(1));

        world.advance(ofSeconds(3));

        assertThatThrownBy(() -> call.getNow(null)).cause().hasMessageContaining("may be used up");
    }

    @Test
    void aTickIsLeftToOthersIfTheLinkIsTooSlowToRecordItInTime() {
        a.trips = () -> new Trip(ofMillis(140), ofMillis(140));
        CompletableFuture<Outcome> call = run(a, NOON, ZERO);

        world.advance(ofMillis(999));

        assertThatThrownBy(() -> call.getNow(null)).hasCauseInstanceOf(StoreUnavailableException.class);
        assertThat(run(b, NOON, ZERO)).isCompletedWithValue(RAN);
    }

    @Test
    void anUntimedCallRunsItsTickOnALinkThatIsTooSlowForAWaitOfZero() {
        a.trips = () -> new Trip(ofMillis(300), ofMillis(300));
        CompletableFuture<Outcome> call = a.client.getJob("x").runAsync(NOON, lease -> completedFuture(runs.add(NOON)));

        world.advance(ofSeconds(5));

        assertThat(call).isCompletedWithValue(RAN);
        assertThat(runs).containsExactly(NOON);
    }

    @Test
    void oneSlowReadingDoesNotMakeATimedCallGiveUp() {
        AtomicInteger operations = new AtomicInteger();
        a.trips = () -> operations.incrementAndGet() == 3 ? new Trip(ZERO, ofMillis(600)) : Trip.INSTANT;
        CompletableFuture<Outcome> call = run(a, NOON, ZERO);

        world.advance(ofMillis(999));

        assertThat(call).isCompletedWithValue(RAN);
    }

    @Test
    void aRunThatOutlastsItsRecordIsStillNotOverlappedOrRepeated() {
        var unused = a.client.getJob("x").rememberingFor(ofSeconds(10)).runAsync(NOON, ZERO, lease -> work);
        world.advance(ofMinutes(2));

        CompletableFuture<Outcome> during = run(b, NOON, ZERO);
        world.advance(ofMillis(999));
        assertThat(during).isCompletedWithValue(RUNNING_ELSEWHERE);
        work.complete(true);

        assertThat(run(b, NOON, ZERO)).isCompletedWithValue(ALREADY_DONE);
    }

    @Test
    void aTickIsRememberedForSevenDays() {
        assertThat(run(a, NOON, ZERO)).isCompletedWithValue(RAN);

        world.advance(ofDays(7).minusMillis(1));
        assertThat(run(b, NOON, ZERO)).isCompletedWithValue(ALREADY_DONE);
        world.advance(ofMillis(2));
        assertThat(run(b, NOON, ZERO)).isCompletedWithValue(RAN);
    }

    @Test
    void aPlainHolderOfTheNameCountsAsARun() {
        assertThat(a.client.getMutex("x").tryAcquire()).isPresent();

        assertThat(run(b, NOON, ZERO)).isCompletedWithValue(RUNNING_ELSEWHERE);
    }

    @Test
    void ticksRoundDownAndBadTimesAreRefused() {
        Job job = a.client.getJob("x");
        assertThat(Job.tickAt(ONE.minusNanos(1), ofHours(1))).isEqualTo(NOON);
        assertThat(Job.tickAt(ONE, ofHours(1))).isEqualTo(ONE);
        assertThat(run(a, Instant.parse("2199-12-31T23:59:59Z"), ZERO)).isCompletedWithValue(RAN);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> Job.tickAt(NOON, ZERO))
                .withMessageContaining("period");
        assertThatIllegalArgumentException().isThrownBy(() -> Job.tickAt(NOON, ofNanos(1_500_000)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> job.run(Instant.MAX, lease -> {}))
                .withMessageContaining("2199");
        assertThatIllegalArgumentException().isThrownBy(() -> job.run(NOON, null));
        assertThatIllegalArgumentException().isThrownBy(() -> job.rememberingFor(ofMillis(999)));
    }

    private void startLongRun() {
        var unused = a.client.getJob("x").runAsync(NOON, ZERO, lease -> work);
        world.advance(ZERO);
    }

    /** Has B wait for noon's run, and returns when B holds the lock and has yet to learn that it is too late. */
    private CompletableFuture<Outcome> slowCheckerAfter(Runnable endOfRun) {
        startLongRun();
        long runner = c.client.getMutex("x").holder().orElseThrow().token().orElseThrow();
        CompletableFuture<Outcome> checker = run(b, NOON, ofMinutes(1));
        b.trips = () -> new Trip(ofMillis(50), ofMillis(50));
        endOfRun.run();
        while (c.client
                .getMutex("x")
                .holder()
                .filter(holder -> holder.token().orElseThrow() > runner)
                .isEmpty()) {
            world.advance(ofMillis(10));
        }
        assertThat(checker).isNotDone();
        return checker;
    }

    private CompletableFuture<Outcome> run(Node node, Instant tick, Duration wait) {
        CompletableFuture<Outcome> call =
                node.client.getJob("x").runAsync(tick, wait, lease -> completedFuture(runs.add(tick)));
        world.advance(ZERO);
        return call;
    }
}
