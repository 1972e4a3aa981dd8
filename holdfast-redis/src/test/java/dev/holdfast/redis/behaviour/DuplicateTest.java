package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.redis.process.OnceProcess;
import dev.holdfast.testkit.process.ChildJvm;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Duplicates and cool-downs across processes that race, die and exit. */
class DuplicateTest extends Scenario {

    @Test
    void ofFiftyDuplicatesInTwoProcessesOneRunsAfterTheFirstRunnerWasKilled() throws InterruptedException {
        try (ChildJvm doomed = start();
                ChildJvm a = start();
                ChildJvm b = start()) {
            for (ChildJvm child : List.of(doomed, a, b)) {
                child.awaitLine("ready");
            }
            doomed.send("hang");
            doomed.awaitLine("running");
            a.send("race");
            b.send("race");
            doomed.kill();
            a.awaitExit(WAIT_LIMIT);
            b.awaitExit(WAIT_LIMIT);

            assertThat(Stream.concat(a.lines().stream(), b.lines().stream()).filter(line -> !line.equals("ready")))
                    .hasSize(51)
                    .containsOnlyOnce("charged", "RAN")
                    .contains("ALREADY_DONE");
        }
        String record = "holdfast:mark:{" + NAME + "}";
        assertThat(store.lockResidue()).containsExactly(record);
        assertThat(redis.integer("TTL", record)).isBetween(86_000L, 86_400L);
        assertThat(direct.getOnce(NAME).forget()).isTrue();
    }

    @Test
    void aCoolDownOutlivesItsProcess() throws InterruptedException {
        try (ChildJvm child = start()) {
            child.send("cool");
            assertThat(child.awaitExit(WAIT_LIMIT)).isZero();
        }

        assertThat(direct.getMutex(NAME).holder().orElseThrow().remaining().orElseThrow())
                .isBetween(ofMinutes(59), ofMinutes(60));
        redis.command("DEL", RedisFixture.lockKey(NAME));
    }

    @ParameterizedTest
    @CsvSource({"false, 5", "false, 600", "true, 5", "true, 600"})
    void aCoolDownAlsoKeepsRedissonOutForItsTime(boolean reading, long seconds) throws InterruptedException {
        Holdfast mixed = clients.connect(builder -> builder.uri(redis.uri() + "?interop=redisson"));
        Leasable lock = reading ? mixed.getReadWriteLock(NAME).readSide() : mixed.getMutex(NAME);

        lock.acquire().closeAfter(ofSeconds(seconds));

        for (String key : List.of(NAME, RedisFixture.lockKey(NAME))) {
            assertThat(redis.integer("TTL", key)).as(key).isBetween(seconds - 4, seconds);
            redis.command("DEL", key);
        }
    }

    private ChildJvm start() {
        return ChildJvm.start(OnceProcess.class, redis.uri(), NAME);
    }
}
