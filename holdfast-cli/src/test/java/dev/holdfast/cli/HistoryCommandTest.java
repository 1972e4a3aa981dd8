package dev.holdfast.cli;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.Admin;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.cli.view.Moment;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.redis.RedisServer;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code history} and {@code top} tell of the past. Their URI has no history of its own. */
public class HistoryCommandTest {
    private static final String NAME = "stock:42";

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    /** Takes the lock, and releases it when it is sent a line. */
    public static void main(String[] arguments) throws Exception {
        Holdfast.Builder client = Holdfast.builder()
                .uri(arguments[0])
                .clientName(arguments[1])
                .leaseTime(ofSeconds(Long.parseLong(arguments[2])));
        try (Holdfast holdfast = client.build();
                Lease lease = holdfast.getMutex(NAME).acquire()) {
            System.out.println("holding " + lease.token());
            var unused = System.in.read();
        }
    }

    @Test
    void oneHolderIsKilledASecondIsRevokedAndAThirdFinishes() throws Exception {
        List<String> tokens = new ArrayList<>();
        try (ChildJvm killed = holder("killed", 3)) {
            tokens.add(tokenOf(killed));
            Shell.until(() -> cli("history", NAME).out().contains("still held"));
            killed.kill();
        }
        try (ChildJvm revoked = holder("revoked", 60)) {
            tokens.add(tokenOf(revoked));
            cli("force-release", NAME, "--reason", "stuck in a loop").quiet(0);
            Shell.until(() -> cli("history", NAME).out().contains("revoked:"));
        }
        try (ChildJvm finished = holder("finished", 60)) {
            tokens.add(tokenOf(finished));
            finished.send("go");
            assertThat(finished.awaitExit(Shell.WAIT_LIMIT)).isZero();
        }

        assertThat(cli("history", NAME, "--since", "2h")
                        .quiet(0)
                        .out()
                        .lines()
                        .skip(1)
                        .limit(3))
                .satisfiesExactly(
                        row -> assertThat(row)
                                .contains(tokens.get(0), " killed ")
                                .endsWith("never reported"),
                        row -> assertThat(row)
                                .contains(tokens.get(1), " revoked ")
                                .endsWith("revoked: \"stuck in a loop\""),
                        row -> assertThat(row)
                                .contains(tokens.get(2), " finished ")
                                .endsWith("released"));
        JsonNode holds = cli("history", "stock:*", "--json").quiet(0).json().get("holds");
        assertThat(holds.findValuesAsText("state")).containsExactly("unreported", "revoked", "released");
        assertThat(holds.findValuesAsText("token")).isEqualTo(tokens);
        for (JsonNode hold : holds) {
            String at = Instant.parse(hold.get("granted").textValue())
                    .plusMillis(1)
                    .plusNanos(1)
                    .toString();
            assertThat(cli("history", NAME, "--at", at, "--json").json().findValuesAsText("token"))
                    .contains(hold.get("token").textValue())
                    .hasSizeLessThan(3);
        }
    }

    @Test
    void aFrozenHoldersRevocationIsToldAlthoughItCannotReportIt() throws Exception {
        try (ChildJvm frozen = holder("frozen", 60)) {
            Shell.until(() -> cli("history", NAME).out().contains("still held"));
            frozen.freeze();

            cli("force-release", NAME, "--reason", "no answer").quiet(0);

            assertThat(cli("history", NAME).out()).contains("revoked: \"no answer\"");
        }
    }

    @Test
    void hostileNamesStayTextInTheTableAndInTheTimeline(@TempDir Path folder) throws Exception {
        String hostile = "\"><script>alert(1)</script>\033[2J%s&";
        try (Holdfast client = recording(hostile)) {
            client.admin().revoke(hostile, client.getMutex(hostile).acquire().id(), hostile);
        }
        Path file = folder.resolve("timeline.html");

        assertThat(cli("history", hostile).quiet(0).out())
                .contains("\\u001b[2J")
                .doesNotContain("\033");
        assertThat(cli("history", hostile, "--html", file.toString()).quiet(0).out())
                .contains("Drew 1 call");

        assertThat(Files.readString(file))
                .contains("&quot;&gt;&lt;script&gt;alert(1)", "class=\"revoked\" style=\"left:")
                .doesNotContain("<script", "\033", "src=", "http:", "https:");
        cli("history", "--html", folder.resolve("missing/x.html").toString()).failed(74, "folder does not exist");
    }

    @Test
    void itSaysWhatIsMissingAndWhy() throws Exception {
        cli("history", NAME).failed(1, "no history", "history=24h");
        try (Holdfast client = recording("shop")) {
            client.getMutex(NAME).acquire().close();
            client.getMutex(NAME).acquire().close();
        }

        assertThat(cli("history", "other").quiet(0).out()).startsWith("No call of that name");
        assertThat(cli("history", "--limit", "1").quiet(0).out()).contains("Earlier calls are left out");
        assertThat(cli("history", "--since", "2h").quiet(0).out()).contains("are no longer kept");
        cli("history", "--at", "25:00").failed(64, "is not a time of day");
        cli("history", "--limit", "0").failed(64, "--limit");
    }

    @Test
    void topShowsTheNamesWithTheMostWaiting() throws Exception {
        assertThat(cli("top").quiet(0).out()).doesNotContain("Most waiting");
        try (Holdfast client = recording("shop");
                Lease lease = client.getMutex("hot").acquire()) {
            assertThat(client.getMutex(lease.name()).tryAcquire(ofMillis(500))).isEmpty();
            client.getMutex("cold").acquire().close();
        }

        assertThat(cli("top").quiet(0).out()).containsSubsequence("Most waiting in the last 5m", "hot", "cold");
        JsonNode worst = cli("top", "--json").json().at("/mostWaiting/0");
        assertThat(worst.get("notGranted").intValue()).isOne();
        assertThat(worst.get("totalWaitMillis").longValue()).isGreaterThanOrEqualTo(500);
    }

    @Test
    void topShowsThePresentAndSaysSoWhenOnlyTheHistoryCannotBeRead() throws Exception {
        try (Holdfast client = recording("shop");
                Lease lease = client.getMutex(NAME).acquire()) {
            Admin admin = (Admin) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Admin.class}, (proxy, method, arguments) -> {
                        if (method.getName().equals("contention")) {
                            throw new StoreUnavailableException("no connection\033[2J");
                        }
                        return method.invoke(client.admin(), arguments);
                    });

            LockRanking ranking = LockRanking.of(admin, "*", Duration.ofMinutes(1), 10);

            assertThat(String.join("\n", ranking.lines(Instant.now())))
                    .contains(lease.name(), "The history could not be read", "no connection")
                    .doesNotContain("\033");
            assertThat(ranking.json(Instant.now()).toString()).contains("\"historyError\":\"no connection");
        }
    }

    @Test
    void aNameThatIsKeptAfterItsReleaseSaysUntilWhen() throws Exception {
        try (Holdfast client = recording("shop")) {
            client.getMutex(NAME).acquire().closeAfter(Duration.ofMinutes(10));
        }

        assertThat(cli("history", NAME, "--at", Instant.now().plusSeconds(60).toString())
                        .quiet(0)
                        .out())
                .contains("released: kept until 2");
    }

    @ParameterizedTest
    @CsvSource({
        "02:14, 2026-03-02T01:14:00Z, PT1M",
        "23:30:05, 2026-03-01T22:30:05Z, PT1S",
        "2:14Z, 2026-03-02T02:14:00Z, PT1M",
        "2026-01-05 02:14:05.25, 2026-01-05T01:14:05.250Z, PT0.01S",
        "2026-01-05T02:14-05:00, 2026-01-05T07:14:00Z, PT1M"
    })
    void aTimeIsTheLastThatTheClockShowedAndSpansItsLastUnit(String text, Instant start, Duration span) {
        assertThat(Moment.parse(text, ZonedDateTime.parse("2026-03-02T09:00+01:00[Europe/Paris]")))
                .isEqualTo(new Moment(start, start.plus(span).minusNanos(1)));
    }

    private ChildJvm holder(String clientName, int leaseSeconds) {
        return ChildJvm.start(
                HistoryCommandTest.class, redis.uri() + "?history=1h", clientName, Integer.toString(leaseSeconds));
    }

    private static String tokenOf(ChildJvm holder) throws InterruptedException {
        return holder.awaitLine("holding ").replace("holding ", "");
    }

    private Holdfast recording(String clientName) {
        return Holdfast.builder()
                .uri(redis.uri() + "?history=1h")
                .clientName(clientName)
                .build();
    }

    private Result cli(String... words) {
        return Result.of(redis.uri(), words);
    }
}
