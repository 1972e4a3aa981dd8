package dev.holdfast.redis.behaviour;

import static dev.holdfast.Job.Outcome.ALREADY_DONE;
import static dev.holdfast.Job.Outcome.RAN;
import static dev.holdfast.Job.Outcome.RUNNING_ELSEWHERE;
import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DistributedSemaphore;
import dev.holdfast.Election.Candidate;
import dev.holdfast.Job;
import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import dev.holdfast.contract.support.ElectionEvents;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.redis.process.DoomedProcess;
import dev.holdfast.testkit.process.ChildJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a killed process or a cut link costs the users of each kind of lock. */
class PrimitiveFaultTest extends Scenario {
    private static final String JOB_RECORD = "holdfast:mark:{job}";
    private static final LockOptions FAIR = LockOptions.defaults().withFairness(true);

    /** One child serves for all kinds, because starting a JVM takes longer than the rest. */
    @Test
    void whatAKilledProcessHeldOrWaitedForPassesOn() throws InterruptedException {
        Lease fairHolder = direct.getMutex("fair", FAIR).acquire();
        Lease liveReader = direct.getReadWriteLock(
                        "read", LockOptions.defaults().withLeaseTime(DoomedProcess.LEASE))
                .readSide()
                .acquire();
        DistributedSemaphore semaphore = direct.getSemaphore("permits", DoomedProcess.PERMITS);
        Lease livePermit = semaphore.acquire();
        Job job = direct.getJob("job");
        List<Lease> runs = new ArrayList<>();

        try (ChildJvm doomed = ChildJvm.start(DoomedProcess.class, redis.uri())) {
            doomed.awaitLine("ready");
            awaitPlaces("fair", DoomedProcess.FAIR_WAITERS);
            CompletableFuture<Lease> fair = direct.getMutex("fair", FAIR).acquireAsync();
            awaitPlaces("fair", DoomedProcess.FAIR_WAITERS + 1);
            CompletableFuture<Lease> writer =
                    direct.getReadWriteLock("read").writeSide().acquireAsync();
            CompletableFuture<Lease> permits = semaphore.permits(2).acquireAsync();
            CompletableFuture<Lease> both = direct.getMultiLock("y", "x").acquireAsync();
            Candidate successor = direct.getElection("election").join();
            assertThat(job.run(DoomedProcess.TICK, runs::add)).isEqualTo(RUNNING_ELSEWHERE);
            assertThat(List.of(fair, writer, permits, both)).noneMatch(CompletableFuture::isDone);

            doomed.kill();
            Stopwatch sinceKill = new Stopwatch();
            fairHolder.close();

            resultWithin(PROMPTLY, fair).close();
            // One lease, and what a missed wake-up may cost.
            Duration limit = DoomedProcess.LEASE.plus(PROMPTLY);
            resultWithin(sinceKill.leftOf(limit), permits).close();
            resultWithin(sinceKill.leftOf(limit), both).close();
            resultWithin(sinceKill.leftOf(limit), successor.awaitLeadershipAsync());
            successor.close();
            livePermit.close();

            assertThat(job.run(DoomedProcess.TICK, sinceKill.leftOf(limit), runs::add))
                    .isEqualTo(ALREADY_DONE);
            assertThat(job.run(DoomedProcess.TICK.plusSeconds(1), runs::add)).isEqualTo(RAN);
            assertThat(runs).hasSize(1);
            assertThat(redis.integer("PTTL", JOB_RECORD)).isPositive();
            direct.admin().forgetJob("job");
            eventually(() -> assertThat(clients.logged("may have crashed")).hasSize(1));

            // The live reader's renewals must not have kept the dead one's share alive.
            throughout(sinceKill.leftOf(DoomedProcess.LEASE), liveReader::checkValid);
            assertThat(writer).isNotDone();
            liveReader.close();
            resultWithin(PROMPTLY, writer).close();
        }
    }

    @Test
    void aCutOffLeaderIsDeposedBeforeTheNextIsElectedAndThenRejoins() throws InterruptedException {
        ElectionEvents offices = new ElectionEvents();
        // Its margin, in which it must hear, is 130 ms.
        try (Candidate first = proxied(ofSeconds(3)).getElection(NAME).join(offices.of("a"))) {
            long token = first.awaitLeadership().token();
            try (Candidate second = direct.getElection(NAME).join(offices.of("b"))) {
                proxy.blackHole();

                assertThat(second.awaitLeadership().token()).isGreaterThan(token);
                offices.await("a elected", "a DEADLINE_PASSED", "b elected");
                proxy.heal();
                awaitPlaces(NAME, 1);
            }
            offices.await("a elected", "a DEADLINE_PASSED", "b elected", "b resigned", "a elected");
        }
    }

    private void awaitPlaces(String name, int count) {
        eventually(() ->
                assertThat(redis.integer("ZCARD", RedisFixture.queueKey(name))).isEqualTo(count));
    }
}
