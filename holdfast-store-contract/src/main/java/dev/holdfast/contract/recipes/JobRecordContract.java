package dev.holdfast.contract.recipes;

import static dev.holdfast.Job.Outcome.ALREADY_DONE;
import static dev.holdfast.Job.Outcome.RAN;
import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.Job;
import dev.holdfast.Job.Status;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.spi.InspectableStore;
import dev.holdfast.spi.MarkStore;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What an operator sees of jobs, and can mend. */
@Needs({MarkStore.class, InspectableStore.class})
public abstract class JobRecordContract extends ContractBase {
    private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");
    private static final Instant LATER = NOON.plusSeconds(3600);

    @AfterEach
    void removeTheRecords() {
        a.admin().jobs(name + "*", 100).forEach(job -> a.admin().forgetJob(job.name()));
    }

    @Test
    void aRunIsShownWhileItRunsAndWhenItHasFinished() {
        Instant before = Instant.now().minusMillis(5);
        a.getJob(name).run(NOON, lease -> {
            assertThat(lastRun().status()).isEqualTo(Status.RUNNING);
            assertThat(lastRun().duration()).isEmpty();
            throughout(ofMillis(50), lease::checkValid);
        });

        Job.LastRun run = lastRun();
        assertThat(run.tick()).isEqualTo(NOON);
        assertThat(run.status()).isEqualTo(Status.FINISHED);
        assertThat(run.clientName()).hasValue("client-a");
        assertThat(run.pid()).hasValue(ProcessHandle.current().pid());
        assertThat(run.started().orElseThrow()).isBetween(before, Instant.now());
        assertThat(run.duration().orElseThrow()).isBetween(ofMillis(50), WAIT_LIMIT);
        assertThat(run.lastSuccess())
                .hasValue(run.started().orElseThrow().plus(run.duration().orElseThrow()));
        assertThat(b.admin().reopenJob(name)).isFalse();
    }

    @Test
    void aFailedTickKeepsTheLastSuccessAndRunsAgainOnceReopened() {
        a.getJob(name).run(NOON, Lease::checkValid);
        Optional<Instant> success = lastRun().lastSuccess();
        failureOf(b.getJob(name).runAsync(LATER, lease -> failedFuture(new IOException("disk full"))));
        assertThat(lastRun().status()).isEqualTo(Status.FAILED);
        assertThat(lastRun().lastSuccess()).isPresent().isEqualTo(success);

        assertThat(a.admin().reopenJob(name)).isTrue();

        assertThat(lastRun())
                .extracting(Job.LastRun::status, Job.LastRun::tick)
                .containsExactly(Status.REOPENED, LATER);
        assertThat(a.getJob(name).run(NOON, Lease::checkValid)).isEqualTo(ALREADY_DONE);
        assertThat(a.getJob(name).run(LATER, Lease::checkValid)).isEqualTo(RAN);
        assertThat(b.getJob(name).run(LATER, Lease::checkValid)).isEqualTo(ALREADY_DONE);
        assertThat(lastRun().status()).isEqualTo(Status.FINISHED);
    }

    @Test
    void aRunThatLeftNoEndHasCrashedAlsoAfterTheNextCall() {
        Losses.assertLost(Reason.GONE_FROM_STORE, () -> a.getJob(name).run(NOON, lease -> store.delete(name)));
        assertThat(lastRun().status()).isEqualTo(Status.CRASHED);

        assertThat(b.getJob(name).run(NOON, Lease::checkValid)).isEqualTo(ALREADY_DONE);

        assertThat(lastRun().status()).isEqualTo(Status.CRASHED);
        assertThat(lastRun().clientName()).hasValue("client-a");
        assertThat(b.admin().reopenJob(name)).isTrue();
        assertThat(b.getJob(name).run(NOON, Lease::checkValid)).isEqualTo(RAN);
    }

    @Test
    void aTickFromAWrongClockCanBeForgotten() {
        a.getJob(name).run(Instant.parse("2150-01-01T00:00:00Z"), Lease::checkValid);
        assertThat(b.getJob(name).run(NOON, Lease::checkValid)).isEqualTo(ALREADY_DONE);

        assertThat(b.admin().forgetJob(name)).isTrue();

        assertThat(b.admin().forgetJob(name)).isFalse();
        assertThat(b.admin().jobs(name, 10)).isEmpty();
        assertThat(b.getJob(name).run(NOON, Lease::checkValid)).isEqualTo(RAN);
    }

    @Test
    void theRecordOfARunningJobIsLeftAlone() {
        a.getJob(name).run(NOON, lease -> {
            Caller<Boolean> reopen = Caller.call(() -> b.admin().reopenJob(name));
            assertThatThrownBy(() -> b.admin().forgetJob(name)).isInstanceOf(LockTimeoutException.class);
            assertThat(reopen.failure()).isInstanceOf(LockTimeoutException.class);
        });

        assertThat(lastRun().status()).isEqualTo(Status.FINISHED);
    }

    @Test
    void jobsOfAnyNameAreFoundByPatternInOrder() {
        List<String> names = List.of(name + "/a,b|c}", name + "/" + "\u9501".repeat(200));
        Holdfast odd = clients.connect(builder -> builder.clientName("a|b,%c"));
        names.forEach(job -> odd.getJob(job).run(NOON, Lease::checkValid));
        a.getJob(name).run(NOON, Lease::checkValid);

        assertThat(b.admin().jobs(name + "/*", 10))
                .allSatisfy(run -> assertThat(run.clientName()).hasValue("a|b,%c"))
                .extracting(Job.LastRun::name)
                .isEqualTo(names);
        assertThat(b.admin().jobs(name + "*", 2)).hasSize(2);
    }

    private Job.LastRun lastRun() {
        return b.admin().jobs(name, 1).get(0);
    }
}
