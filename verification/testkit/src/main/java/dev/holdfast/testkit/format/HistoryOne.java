package dev.holdfast.testkit.format;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.History;
import dev.holdfast.Hold;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/** What the fixtures {@code history.txt} of format 1 say, and the form in which their text is still written. */
public final class HistoryOne {
    private static final Instant TIME = Instant.parse("2100-01-01T00:00:00Z");

    private HistoryOne() {}

    /** Checks that a store that was loaded with its fixture tells every story. */
    public static void assertRead(Holdfast client) {
        History history = client.admin().history("*", Instant.MIN, Instant.MAX, 100);
        assertThat(history.dropped()).isEqualTo(7);
        assertThat(history.holds())
                .extracting(hold -> hold.name() + " " + hold.mode() + " " + hold.permits() + " "
                        + hold.token().orElse(0)
                        + " " + hold.state()
                        + hold.lossReason().map(why -> " " + why).orElse("")
                        + hold.explanation().map(why -> " " + why).orElse(""))
                .containsExactly(
                        "stock:42 EXCLUSIVE 1 101 RELEASED",
                        "stock:42 EXCLUSIVE 1 102 REVOKED REVOKED stuck",
                        "a|b READ 1 103 UNREPORTED",
                        "pool PERMITS 2 104 LOST DEADLINE_PASSED",
                        "frozen EXCLUSIVE 1 105 REVOKED REVOKED no answer",
                        "stock:42 EXCLUSIVE 1 0 NOT_GRANTED busy");
        assertThat(history.holds().get(0))
                .extracting(Hold::clientName, Hold::host, Hold::pid, Hold::thread, Hold::asked, Hold::ended)
                .containsExactly(
                        "shop",
                        "box-1",
                        4711L,
                        "main",
                        TIME.minusNanos(10_200_000),
                        Optional.of(TIME.minusNanos(8_200_000)));
    }

    /** Has a client with {@code history=24h} record a lease that is revoked, and checks the text that the store then has. */
    public static void assertWritten(Holdfast client, Supplier<String> stored) {
        Lease lease = client.getSemaphore("a|b", 5).permits(2).tryAcquire().orElseThrow();
        client.admin().history("*", ofHours(1), 1);
        client.admin().revoke("a|b", lease.id(), "stuck");
        client.admin().history("*", ofHours(1), 1);

        String batch = "#1 [0-9a-f]{20} %d \\d{16} 86400000 33554432 0\nc holdfast [^|]+ \\d+\n" + "%s a%%7cb p2/5 "
                + lease.token() + " -?\\d+ \\d+ \\d+ [^|]+ %s\n";
        assertThat(stored.get())
                .matches((batch.formatted(1, "h", "30000000") + batch.formatted(2, "v\\+", "stuck"))
                        .replace(" ", "\\|"));
    }
}
