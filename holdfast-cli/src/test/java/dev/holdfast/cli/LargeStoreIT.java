package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.LockOptions;
import dev.holdfast.testkit.redis.RedisServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeStoreIT {
    private static final int LOCKS = 100_000;
    private static final int OTHER_KEYS = 1_000_000;
    private static final int STEP = 2000;
    private static final String FILL = "for i = 1, ARGV[2] do redis.call('SET', ARGV[1] .. i, '') end";

    @Test
    void listsAHundredThousandLocksAmongAMillionKeysInASmallHeap(@TempDir Path directory) throws Exception {
        LockOptions unrenewed = LockOptions.defaults().withFixedLease(Duration.ofHours(1));
        try (RedisServer redis = RedisServer.start();
                Holdfast holdfast = Holdfast.connect(redis.uri());
                Shell shell = new Shell(directory, redis.uri())) {
            for (int from = 0; from < OTHER_KEYS; from += STEP) {
                redis.command("EVAL", FILL, "0", "other:" + from + ":", Integer.toString(STEP));
            }
            for (int from = 0; from < LOCKS; from += STEP) {
                IntStream.range(from, from + STEP)
                        .mapToObj(
                                i -> holdfast.getMutex("order:" + i, unrenewed).acquireAsync())
                        .toList()
                        .forEach(CompletableFuture::join);
            }
            assertThat(redis.integer("DBSIZE")).isGreaterThanOrEqualTo(LOCKS + OTHER_KEYS);

            // The output alone is larger than the heap.
            Result listing = shell.run("HOLDFAST_JAVA_OPTS=-Xmx24m holdfast list --json");

            assertThat(listing.err()).isEmpty();
            assertThat(listing.code()).isZero();
            assertThat(listing.out().length()).isGreaterThan(24 << 20);
            assertThat(listing.json().findValuesAsText("name").stream()
                            .distinct()
                            .count())
                    .isEqualTo(LOCKS);
            assertThat(shell.run("(holdfast list; echo $? > code) | head -n 3")
                            .quiet(0)
                            .out())
                    .hasLineCount(3);
            assertThat(shell.awaitFile("code")).isEqualTo("141");
        }
    }
}
