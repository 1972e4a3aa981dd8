package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Renewals that share a script call each get their own lease and their own answer. */
class RenewalBatchTest extends Scenario {
    private static final int LOCKS = 300;

    @ParameterizedTest
    @ValueSource(strings = {"", "?interop=redisson"})
    void onlyTheDeletedLocksOfABatchAreLost(String parameters) {
        Holdfast client = clients.connect(builder ->
                builder.uri(proxy.uri() + parameters).leaseTime(ofSeconds(60)).renewalInterval(ofSeconds(1)));
        List<Lease> leases = IntStream.range(0, LOCKS)
                .mapToObj(i -> kind(client, i).acquireAsync())
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();

        for (int i = 0; i < LOCKS; i++) {
            if (isDeleted(i)) {
                redis.command("DEL", key(i));
            } else {
                redis.command("PEXPIRE", key(i), "30000");
            }
        }

        eventually(() -> IntStream.range(0, LOCKS).forEach(i -> {
            assertThat(leases.get(i).isValid()).as("lock %d", i).isEqualTo(!isDeleted(i));
            if (!isDeleted(i)) {
                long lease = leaseOf(i).toMillis();
                assertThat(redis.integer("PTTL", key(i))).as("lock %d", i).isBetween(lease - 10_000, lease);
            }
        }));
        leases.stream().filter(Lease::isValid).forEach(Lease::close);
    }

    private static Leasable kind(Holdfast client, int i) {
        LockOptions options = LockOptions.defaults().withLeaseTime(leaseOf(i));
        return i % 5 == 0 ? client.getReadWriteLock("n" + i, options).readSide() : client.getMutex("n" + i, options);
    }

    /** Close enough to be renewed together now and then, far enough apart to be told apart. */
    private static Duration leaseOf(int i) {
        return ofSeconds(i / 4 % 2 == 0 ? 60 : 72);
    }

    private static boolean isDeleted(int i) {
        return i % 7 == 3;
    }

    private static String key(int i) {
        return RedisFixture.lockKey("n" + i);
    }
}
