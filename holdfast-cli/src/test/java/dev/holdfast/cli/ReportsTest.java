package dev.holdfast.cli;

import static dev.holdfast.contract.support.Waits.queueUp;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.spi.DiagnosableStore.Finding.Level;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the subcommands other than {@code run} print. */
class ReportsTest {
    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final Holdfast orders =
            Holdfast.builder().uri(redis.uri()).clientName("orders").build();

    @AutoClose
    private final Holdfast billing =
            Holdfast.builder().uri(redis.uri()).clientName("billing").build();

    @Test
    void anEmptyStoreGivesEmptyAnswers() {
        assertThat(cli("list").quiet(0).out()).startsWith("NAME").hasLineCount(1);
        assertThat(cli("list", "--json").quiet(0).out()).isEqualTo("[]\n");
        assertThat(cli("inspect", "x").quiet(0).out()).isEqualTo("x  free\n");
        assertThat(cli("deadlocks").quiet(0).out()).isEqualTo("No deadlocks.\n");
        cli("force-release", "x").failed(1, "Nothing was revoked");
    }

    @Test
    void listShowsEachModeAndFilters() throws Exception {
        orders.getMutex("a:1").acquire();
        orders.getReadWriteLock("a:2").readSide().acquire();
        billing.getReadWriteLock("a:2").readSide().acquire();
        orders.getSemaphore("b", 5).permits(2).acquire();

        assertThat(cli("list").quiet(0).out().lines().skip(1))
                .satisfiesExactly(
                        row -> assertThat(row).matches("a:1 +exclusive +1 +0 .* orders .*"),
                        row -> assertThat(row).matches("a:2 +read +2 +0 .*"),
                        row -> assertThat(row).matches("b +permits:2/5 +1 +0 .*"));
        assertThat(cli("list", "a:*", "--json").json().findValuesAsText("name")).containsExactly("a:1", "a:2");
        assertThat(cli("list", "--limit", "1", "--json").json()).hasSize(1);
    }

    @Test
    void anEmptyListSaysWhereTheLocksAre() throws Exception {
        redis.command("SET", "session:token", "abc");
        redis.command("HSET", "user:token", "a", "b");
        try (Holdfast shop = Holdfast.connect(redis.uri() + "?prefix=shop:")) {
            shop.getMutex("x").acquire().close();
        }
        assertThat(cli("list").err()).endsWith("locks under \"?prefix=shop:\".\n");

        orders.getMutex("order:1").acquire();
        orders.getMutex("order:2").acquire();
        Result typo = cli("list", "odrer:*", "--json");
        assertThat(typo.out()).isEqualTo("[]\n");
        assertThat(typo.err()).endsWith("start with \"order:\".\n");
    }

    @Test
    void jobsShowsEachRunAndMendsItsRecord() throws Exception {
        Instant tick = Instant.parse("2030-01-01T02:00:00Z");
        orders.getJob("export").run(tick, Lease::checkValid);
        assertThatThrownBy(() -> billing.getJob("in\u001bvoices").run(tick, lease -> {
                    throw new IOException();
                }))
                .isInstanceOf(IOException.class);

        assertThat(cli("jobs").quiet(0).out().lines().skip(1))
                .satisfiesExactly(
                        row -> assertThat(row).matches("export +2030-01-01T02:00:00Z +finished .* orders .*Z"),
                        row -> assertThat(row).matches("\"in\\\\u001bvoices\" .* failed .* billing .*-"));
        assertThat(fields(cli("jobs", "ex*", "--json").json().get(0)))
                .containsOnly(
                        "name",
                        "tick",
                        "status",
                        "started",
                        "durationMillis",
                        "clientName",
                        "host",
                        "pid",
                        "lastSuccess");

        cli("jobs", "--reopen", "export").failed(1, "finished");
        cli("jobs", "*", "--forget", "export").failed(64, "only one");
        cli("jobs", "--reopen", "in\u001bvoices").quiet(0);
        assertThat(cli("jobs", "--forget", "export", "--json").out())
                .isEqualTo("{\"name\":\"export\",\"changed\":true}\n");
        assertThat(cli("jobs", "--json").json().findValuesAsText("status")).containsExactly("reopened");
    }

    @Test
    void inspectNamesTheHolderAndTheWaiter() throws Exception {
        Lease lease = orders.getMutex("x").acquire();
        var unused = queueUp(billing.getMutex("x"));

        assertThat(cli("inspect", "x").quiet(0).out())
                .containsSubsequence(
                        "Holders", lease.id(), Long.toString(lease.token()), "orders", "Waiters", "billing");
        JsonNode lock = cli("inspect", "x", "--json").quiet(0).json();
        assertThat(lock.at("/holders/0/token").textValue()).isEqualTo(Long.toString(lease.token()));
        assertThat(lock.at("/holders/0/pid").longValue())
                .isEqualTo(ProcessHandle.current().pid());
        assertThat(lock.at("/holders/0/remainingMillis").longValue()).isBetween(1L, 30_000L);
        assertThat(lock.at("/waiters/0/clientName").textValue()).isEqualTo("billing");
    }

    /** The starter holds its endpoint to the same example. */
    @Test
    void aLockHasTheFieldsOfTheManualsExample() throws Exception {
        orders.getSemaphore("x", 1).acquire();
        var unused = queueUp(billing.getSemaphore("x", 1));
        String page = Files.readString(Path.of("../docs/operations.md"));
        JsonNode example = Result.JSON.readTree(page.split("```json", -1)[1].split("```", -1)[0]);

        JsonNode lock = cli("inspect", "x", "--json").quiet(0).json();

        for (String part : List.of("", "/holders/0", "/waiters/0")) {
            assertThat(fields(lock.at(part))).isNotEmpty().isEqualTo(fields(example.at(part)));
        }
        assertThat(cli("inspect", "free", "--json").out())
                .isEqualTo("{\"name\":\"free\",\"holders\":[],\"waiters\":[]}\n");
    }

    @Test
    void theOtherReportsKeepTheirFields() throws Exception {
        Lease lease = orders.getMutex("x").acquire();

        assertThat(fields(cli("top", "--json").json()))
                .containsOnly("time", "held", "waiting", "longestHolds", "longestQueues");
        assertThat(fields(cli("revoke", "x", lease.id(), "--json").json()))
                .containsOnly("name", "leaseId", "reason", "revoked");
        redis.stop();
        assertThat(fields(cli("doctor", "--json").json().get(0))).containsOnly("check", "result", "finding", "fix");
    }

    @Test
    void revokeHitsOnlyTheLeaseThatItNamesUnlessForced() throws Exception {
        Lease first = orders.getMutex("x").acquire();
        CompletableFuture<LeaseLoss> loss = new CompletableFuture<>();
        first.onLost(loss::complete);
        CompletableFuture<Lease> second = queueUp(billing.getMutex("x"));

        cli("revoke", "x", first.id(), "--reason", "stuck").quiet(0);
        assertThat(loss.get().explanation()).contains("stuck");
        assertThat(second.get().token()).isGreaterThan(first.token());

        cli("revoke", "x", first.id()).failed(1, first.id());
        assertThat(second.get().isValid()).isTrue();

        assertThat(cli("force-release", "x", "--json")
                        .quiet(0)
                        .json()
                        .get("revoked")
                        .intValue())
                .isOne();
        Shell.until(() -> !second.get().isValid());
    }

    @Test
    void hostileTextStaysText() throws Exception {
        String name = "a\n\033[2J\u009b\u202e\"\\ 订单";
        orders.getMutex(name).acquire();

        assertThat(cli("list", "--json").json().at("/0/name").textValue()).isEqualTo(name);
        assertThat(List.of(
                        cli("list"),
                        cli("list", "--json"),
                        cli("inspect", name),
                        cli("top"),
                        cli("force-release", name, "--reason", name)))
                .allSatisfy(result -> assertThat(result.quiet(0).out())
                        .contains("a\\u000a\\u001b[2J\\u009b\\u202e\\\"\\\\ 订单")
                        .doesNotContain("\033", "\u009b", "\u202e"));
    }

    @Test
    void topRanksHoldsByAgeAndQueuesByLength() throws Exception {
        for (String name : List.of("old", "middle", "fresh")) {
            orders.getMutex(name).acquire();
            long granted = System.currentTimeMillis();
            Shell.until(() -> System.currentTimeMillis() > granted + 20);
        }
        var unused = List.of(
                queueUp(billing.getReadWriteLock("middle").readSide()),
                queueUp(billing.getReadWriteLock("fresh").readSide()),
                queueUp(billing.getReadWriteLock("fresh").readSide()));

        JsonNode view = cli("top", "--json", "--limit", "2").quiet(0).json();

        assertThat(view.get("held").intValue()).isEqualTo(3);
        assertThat(view.get("longestHolds").findValuesAsText("name")).containsExactly("old", "middle");
        assertThat(view.get("longestQueues").findValuesAsText("name")).containsExactly("fresh", "middle");
        assertThat(cli("top", "--json", "-n", "2", "--interval", "100ms").out()).hasLineCount(2);
    }

    @Test
    void doctorFailsOnAProblemAndNotOnAWarning() {
        assertThat(cli("doctor", "--json").quiet(0).json().findValuesAsText("check"))
                .contains(
                        "connection",
                        "locking",
                        "latency",
                        "admin",
                        "version",
                        "permissions",
                        "eviction",
                        "persistence",
                        "replicas");

        redis.command("CONFIG", "SET", "maxmemory", "100mb");
        redis.command("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
        assertThat(cli("doctor").quiet(1).out())
                .containsPattern("eviction +problem .*allkeys-lru.*\n +Fix: .*noeviction");

        redis.command("CONFIG", "SET", "requirepass", "secret");
        assertThat(cli("doctor").quiet(78).out()).contains("password");

        redis.stop();
        assertThat(cli("doctor").quiet(69).out()).containsPattern("connection +problem");
    }

    @Test
    void latencyIsJudgedAgainstTheLease() {
        var roundTrips = List.of(ofMillis(1), ofMillis(400), ofMillis(2));

        assertThat(DoctorChecks.latency(roundTrips, ofSeconds(30)).level()).isEqualTo(Level.OK);
        assertThat(DoctorChecks.latency(roundTrips, ofSeconds(5)).level()).isEqualTo(Level.WARNING);
        assertThat(DoctorChecks.latency(roundTrips, ofSeconds(1)).level()).isEqualTo(Level.PROBLEM);
        assertThat(DoctorChecks.latency(roundTrips, ofSeconds(1)).fix()).contains("9 s");
    }

    private static Set<String> fields(JsonNode object) {
        Set<String> names = new HashSet<>();
        object.fieldNames().forEachRemaining(names::add);
        return names;
    }

    private Result cli(String... words) {
        return Result.of(redis.uri(), words);
    }

    private CompletableFuture<Lease> queueUp(Leasable lock) {
        int before = orders.admin().inspect(lock.name()).waiters().size();
        CompletableFuture<Lease> lease = lock.acquireAsync();
        Shell.until(() -> orders.admin().inspect(lock.name()).waiters().size() > before);
        return lease;
    }
}
