package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** The ACL rules as the manual gives them, so that the tests prove that very text. */
public final class Acl {
    private static final Path PAGE = Path.of("../docs/configuration.md");

    private Acl() {}

    /** Returns the rules that every client needs. */
    public static String smallest() {
        String page = page();
        int start = page.indexOf("~holdfast:*");
        return page.substring(start, page.indexOf("```", start)).strip().replaceAll("\\s+", " ");
    }

    /** Returns the rules in the row of the table that starts with these words. */
    public static String toAddFor(String use) {
        return page().lines()
                .filter(line -> line.matches("\\| " + use + ".*\\| `[+&].*"))
                .map(line -> line.replaceAll(".*\\| `([+&][^`]*)`.*", "$1").replace("\\|", "|"))
                .findFirst()
                .orElseThrow();
    }

    /** Applies rules to the user {@code app}, without those that Redis 6.0 would not understand if it is that. */
    public static void setUser(RedisServer redis, String rules) {
        String known = isRedis60(redis) ? rules.replaceAll("resetchannels|&\\S+|[+-](hrandfield|spublish)", "") : rules;
        redis.command(("ACL SETUSER app " + known).strip().split(" +", -1));
    }

    /** Skips a test on Redis 6.0, which has no HRANDFIELD, and no ACL rules for channels or on Sentinels. */
    public static void assumeRedis62(RedisServer redis) {
        assumeFalse(isRedis60(redis));
    }

    /** Passes a lock, and then permits, from one client to the other. */
    public static void exercise(Holdfast a, Holdfast b) {
        Lease permits = resultOf(a.getSemaphore("permits", 3).permits(2).acquireAsync());
        permits.extend(ofSeconds(40));
        assertThat(b.getSemaphore("permits", 3).permits(2).tryAcquire()).isEmpty();
        resultOf(b.getSemaphore("permits", 3).acquireAsync()).close();
        permits.close();

        Lease held = resultOf(a.getMutex("x").acquireAsync());
        CompletableFuture<Lease> waiting = queueUp(b.getMutex("x"));
        held.extend(ofSeconds(40));
        held.close();
        try (Lease next = resultOf(waiting)) {
            assertThat(next.token()).isGreaterThan(held.token());
        }
    }

    private static boolean isRedis60(RedisServer redis) {
        return redis.info("redis_version").startsWith("6.0.");
    }

    private static String page() {
        try {
            return Files.readString(PAGE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
