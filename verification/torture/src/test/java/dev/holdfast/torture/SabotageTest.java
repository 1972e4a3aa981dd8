package dev.holdfast.torture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.torture.check.Finding;
import dev.holdfast.torture.check.Promise;
import dev.holdfast.torture.check.Verdict;
import dev.holdfast.torture.client.Workload;
import dev.holdfast.torture.deployment.ClientNetwork;
import dev.holdfast.torture.deployment.StandaloneDeployment;
import dev.holdfast.torture.report.Summary;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * The checker can fail. Each test takes a safeguard out, and repeats the fault that the safeguard is there for until the
 * checker objects. One or two rounds usually do; the limit is so high that chance cannot reach it.
 */
@EnabledIfSystemProperty(named = "sabotage", matches = "true", disabledReason = "It takes minutes: give -Dsabotage")
@Timeout(400)
class SabotageTest {
    private static final int MOST_ROUNDS = 30;
    /** The seed of a fault that lasts 5.2 s, which is well over a lease. */
    private static final long LONG = 8;

    private static final List<Workload> WORKLOADS =
            List.of(Workload.LOCK, Workload.MUTEX, Workload.FAIR, Workload.ELECTION);

    @TempDir
    Path directory;

    @Test
    void catchesAReleaseWithNoOwnerCheck() throws Exception {
        assertCaught(BrokenStores.NO_OWNER_CHECK, "partition client", Promise.EXCLUSION);
    }

    @Test
    void catchesADeadlineWithNoMargin() throws Exception {
        assertCaught(BrokenStores.NO_MARGIN, "partition client", Promise.EXCLUSION);
    }

    @Test
    void catchesARequestThatIsNotSafeToRepeat() throws Exception {
        assertCaught(BrokenStores.NOT_REPEATABLE, "drop replies", Promise.NO_ORPHANS);
    }

    @Test
    void catchesAHandOffThatIsTakenForAWholeLease() throws Exception {
        assertCaught(BrokenStores.LONG_HAND_OFF, "freeze client", Promise.EXCLUSION);
    }

    @Test
    void catchesABackgroundReleaseThatIsOvertaken() throws Exception {
        assertCaught(BrokenStores.OVERTAKEN_RELEASE, "delay", Promise.NO_ORPHANS);
    }

    @Test
    void catchesAQueueInWhichEveryWaiterRests() throws Exception {
        assertCaught(BrokenStores.ALL_REST, "drop wake-ups", Promise.NO_ORPHANS);
    }

    private void assertCaught(String scheme, String fault, Promise promise) throws Exception {
        try (StandaloneDeployment deployment = brokenDeployment(scheme);
                Conductor run = new Conductor(deployment, new RunPlan(directory, 1, 2, workloadsFor(scheme), ""))) {
            run.start();
            Verdict verdict = run.verdict();
            for (int round = 0; round < MOST_ROUNDS && !broken(verdict).contains(promise); round++) {
                run.play(
                        fault.equals("drop replies")
                                ? List.of(run.entry(fault, 0, round), run.entry(fault, 1, -round))
                                : List.of(run.entry(fault, round % 2, LONG)));
                verdict = run.verdict();
            }
            String summary = Summary.of(scheme, verdict);
            System.out.println(summary);
            assertThat(broken(verdict)).as(summary).contains(promise);
        }
    }

    private static List<Workload> workloadsFor(String scheme) {
        return List.of(BrokenStores.LONG_HAND_OFF, BrokenStores.ALL_REST).contains(scheme)
                ? List.of(Workload.CROWD)
                : WORKLOADS;
    }

    private static List<Promise> broken(Verdict verdict) {
        return verdict.broken().stream().map(Finding::promise).toList();
    }

    private static StandaloneDeployment brokenDeployment(String scheme) {
        return new StandaloneDeployment() {
            // A longer orphan stands out from the stalls of a busy machine.
            @Override
            public Duration lease() {
                if (scheme.equals(BrokenStores.LONG_HAND_OFF)) {
                    // Well over the freeze, so that the client wakes up trusting what it was handed meanwhile.
                    return Duration.ofSeconds(10);
                }
                return List.of(BrokenStores.NO_OWNER_CHECK, BrokenStores.NO_MARGIN)
                                .contains(scheme)
                        ? super.lease()
                        : Duration.ofSeconds(6);
            }

            @Override
            public ClientNetwork connect() {
                ClientNetwork sound = super.connect();
                return new ClientNetwork(sound.uri().replace("redis:", scheme + ":"), sound.proxies());
            }
        };
    }
}
