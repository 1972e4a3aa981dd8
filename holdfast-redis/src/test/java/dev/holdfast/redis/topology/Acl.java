package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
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

    private static String page() {
        try {
            return Files.readString(PAGE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
