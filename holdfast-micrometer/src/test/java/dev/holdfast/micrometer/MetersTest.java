package dev.holdfast.micrometer;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.memory.MemoryControl;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MetersTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final Holdfast holdfast = Holdfast.connect("memory:meters?clock=manual");
    private final MemoryControl control = MemoryControl.of(holdfast);

    @BeforeEach
    void attach() {
        HoldfastMetrics.of(registry).attachTo(holdfast);
    }

    @AfterEach
    void close() {
        holdfast.close();
    }

    @Test
    void followsALeaseFromItsWaitToItsRelease() throws Exception {
        control.holdElsewhere("order:1", Duration.ofSeconds(4));
        CompletableFuture<Lease> call = holdfast.getMutex("order:1").acquireAsync();
        expect(1, "holdfast.waiting");

        control.advance(Duration.ofSeconds(5));
        Lease lease = call.get(30, SECONDS);
        expect(0, "holdfast.waiting");
        expect(1, "holdfast.held", "group", "order", "mode", "exclusive");
        control.advance(Duration.ofSeconds(25));
        lease.close();

        expect(0, "holdfast.held");
        expect(2, "holdfast.renewals", "outcome", "confirmed");
        expect(0, "holdfast.losses");
        expect(1, "holdfast.hold");
        assertThat(registry.get("holdfast.wait")
                        .tag("outcome", "granted")
                        .timer()
                        .totalTime(SECONDS))
                .isBetween(4.0, 5.0);
        assertThat(registry.get("holdfast.hold").timer().totalTime(SECONDS)).isBetween(25.0, 26.0);
    }

    @Test
    void aJobsLastSuccessIsKnownAlsoToAClientThatDidNotRunIt() {
        Instant tick = Instant.parse("2030-01-01T02:00:00Z");
        assertThatThrownBy(() -> holdfast.getJob("export").run(tick, lease -> {
                    throw new IOException();
                }))
                .isInstanceOf(IOException.class);
        expect(0, "holdfast.job.last.success", "name", "export");

        try (Holdfast other = Holdfast.connect("memory:meters?clock=manual")) {
            other.getJob("export").run(tick.plusSeconds(1), Lease::checkValid);
        }
        holdfast.getJob("export").run(tick.plusSeconds(1), Lease::checkValid);

        long success =
                holdfast.admin().jobs("*", 1).get(0).lastSuccess().orElseThrow().toEpochMilli();
        expect(success / 1000.0, "holdfast.job.last.success", "name", "export");
    }

    @Test
    void aJobHasItsMeterBesideAHistory() {
        try (Holdfast recording = Holdfast.connect("memory:recording?history=1h")) {
            HoldfastMetrics.of(registry).attachTo(recording);
            recording.getJob("import").run(Instant.parse("2030-01-01T02:00:00Z"), Lease::checkValid);

            Instant success =
                    recording.admin().jobs("*", 1).get(0).lastSuccess().orElseThrow();
            expect(success.toEpochMilli() / 1000.0, "holdfast.job.last.success", "name", "import");
        }
    }

    /** Dashboards rely on these names. Add to them, and never change one. */
    @Test
    void theMetersKeepTheirNamesAndTags() throws Exception {
        holdfast.getMutex("order:1").acquire().close();

        assertThat(registry.getMeters())
                .map(meter -> meter.getId().getName()
                        + meter.getId().getTags().stream()
                                .map(tag -> " " + tag.getKey() + "=" + tag.getValue())
                                .collect(joining()))
                .map(id -> id.replace(" group=order mode=exclusive", ":"))
                .containsOnly(
                        "holdfast.wait: outcome=granted",
                        "holdfast.wait: outcome=busy",
                        "holdfast.wait: outcome=withdrawn",
                        "holdfast.wait: outcome=failed",
                        "holdfast.hold:",
                        "holdfast.waiting:",
                        "holdfast.held:",
                        "holdfast.renewals: outcome=confirmed",
                        "holdfast.renewals: outcome=failed",
                        "holdfast.losses: reason=deadline_passed",
                        "holdfast.losses: reason=gone_from_store",
                        "holdfast.losses: reason=revoked",
                        "holdfast.losses: reason=max_hold_reached",
                        "holdfast.losses: reason=owner_thread_died",
                        "holdfast.losses: reason=client_closed");
    }

    @Test
    void reentryIsNotCounted() {
        DistributedLock lock = holdfast.getLock("a");
        assertThat(lock.tryLock()).isTrue();
        assertThat(lock.tryLock()).isTrue();

        expect(1, "holdfast.held");
        expect(1, "holdfast.wait");
        lock.unlock();
        lock.unlock();
        expect(0, "holdfast.held");
    }

    @Test
    void tellsOutcomesApart() {
        control.holdElsewhere("a");
        assertThat(holdfast.getMutex("a").tryAcquire()).isEmpty();
        holdfast.getMutex("a").acquireAsync().cancel(false);
        control.setReachable(false);
        CompletableFuture<Lease> call = holdfast.getMutex("b").acquireAsync(Duration.ofSeconds(1));
        control.advance(Duration.ofSeconds(3));
        control.setReachable(true);

        assertThatThrownBy(call::join).hasCauseInstanceOf(StoreUnavailableException.class);
        for (String outcome : List.of("busy", "withdrawn", "failed")) {
            expect(1, "holdfast.wait", "outcome", outcome);
        }
        expect(0, "holdfast.wait", "outcome", "granted");
        expect(0, "holdfast.waiting");
    }

    @Test
    void countsEachLossOnceByItsReason() throws Exception {
        Lease revoked = holdfast.getMutex("revoked").acquire();
        control.forceRelease("revoked");
        Lease deleted = holdfast.getMutex("deleted").acquire();
        control.delete("deleted");
        assertThatThrownBy(deleted::close).isInstanceOf(LeaseLostException.class);
        Lease cutOff = holdfast.getMutex("cut off").acquire();
        control.setReachable(false);
        control.advance(Duration.ofSeconds(31));
        control.setReachable(true);
        assertThatThrownBy(revoked::close).isInstanceOf(LeaseLostException.class);
        assertThatThrownBy(cutOff::close).isInstanceOf(LeaseLostException.class);

        for (String reason : List.of("revoked", "gone_from_store", "deadline_passed")) {
            expect(1, "holdfast.losses", "reason", reason);
        }
        expect(3, "holdfast.losses");
        expect(0, "holdfast.held");
        assertThat(value("holdfast.renewals", "outcome", "failed")).isPositive();
    }

    @Test
    void tagsTheMode() throws Exception {
        try (Lease permit = holdfast.getSemaphore("pool", 2).acquire()) {
            expect(1, "holdfast.held", "mode", "permits");
        }
    }

    @Test
    void moreNamesMakeNoMoreMeters() throws Exception {
        for (int i = 0; i < 300; i++) {
            String letters = "" + (char) ('a' + i / 26) + (char) ('a' + i % 26);
            for (String name : List.of("order:" + i, letters + ":x", "plain" + letters)) {
                holdfast.getMutex(name).acquire().close();
            }
        }

        assertThat(registry.find("holdfast.held").gauges()).hasSize(51);
        expect(300, "holdfast.hold", "group", "order");
        expect(900, "holdfast.hold");
    }

    @Test
    void groupsByTheLongestPrefixAndThenByTheFirstWord() {
        NameGroups groups = new NameGroups(List.of("order:eu", "order:eu:vip", "report-"));

        assertThat(List.of("order:eu:vip:1", "order:eu:2", "order:3", "report-2", "u17:cart", "a@b.c:x", "job", ":x"))
                .map(groups::of)
                .containsExactly("order:eu:vip", "order:eu", "order", "report-", "other", "other", "other", "other");
        assertThat(groups.of("x".repeat(41) + ":1")).isEqualTo("other");
    }

    @Test
    void clientsShareARegistryByTheirTags() throws Exception {
        try (Holdfast second = Holdfast.connect("memory:second")) {
            HoldfastMetrics.of(registry).withTags(Tags.of("client", "second")).attachTo(second);
            try (Lease mine = holdfast.getMutex("a").acquire();
                    Lease theirs = second.getMutex("a").acquire()) {
                expect(1, "holdfast.held", "client", "second");
                expect(2, "holdfast.held");
            }
        }
    }

    @Test
    void aFilterThatThrowsFailsNoCall() throws Exception {
        registry.config().meterFilter(new MeterFilter() {
            @Override
            public Meter.Id map(Meter.Id id) {
                throw new IllegalStateException("broken");
            }
        });

        try (Lease lease = holdfast.getMutex("a").acquire()) {
            assertThat(lease.isValid()).isTrue();
        }
    }

    @Test
    void refusesAWrapperAndABlankGroup() {
        Holdfast wrapper = (Holdfast) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Holdfast.class}, (proxy, method, arguments) -> null);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> HoldfastMetrics.of(registry).attachTo(wrapper))
                .withMessageContaining("Holdfast.connect");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> HoldfastMetrics.of(registry).withGroups(List.of(" ")))
                .withMessageContaining("blank");
    }

    private void expect(double expected, String name, String... tags) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .untilAsserted(() -> assertThat(value(name, tags)).as(name).isEqualTo(expected));
    }

    /** Sums the first measurement, which for a timer is its count. */
    private double value(String name, String... tags) {
        return registry.get(name).tags(tags).meters().stream()
                .mapToDouble(meter -> meter.measure().iterator().next().getValue())
                .sum();
    }
}
