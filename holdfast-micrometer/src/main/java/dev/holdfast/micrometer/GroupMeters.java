package dev.holdfast.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.LeaseLoss;
import dev.holdfast.internal.Probe;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The meters of one group and mode. All are registered at once: registering may block, which the engine's threads must
 * not, and an alert on a counter's increase misses the first loss unless the counter was there at zero.
 */
final class GroupMeters implements Probe.Watch {
    private final MeterRegistry registry;
    private final Tags tags;
    private final AtomicLong waiting;
    private final AtomicLong held;
    private final Timer[] waits;
    private final Timer holds;
    private final Counter confirmedRenewals;
    private final Counter failedRenewals;
    private final Counter[] losses;

    GroupMeters(MeterRegistry registry, Tags tags) {
        this.registry = registry;
        this.tags = tags;
        waiting = gauge("holdfast.waiting", "Calls that wait for a lock now");
        held = gauge("holdfast.held", "Leases that are held now");
        waits = Stream.of(Probe.Result.values())
                .map(result -> Timer.builder("holdfast.wait")
                        .description("Time from asking for a lock to the outcome")
                        .tags(tags.and("outcome", tagOf(result)))
                        .register(registry))
                .toArray(Timer[]::new);
        holds = Timer.builder("holdfast.hold")
                .description("Time from a grant to its release or loss")
                .tags(tags)
                .register(registry);
        confirmedRenewals = renewals("confirmed");
        failedRenewals = renewals("failed");
        losses = Stream.of(LeaseLoss.Reason.values())
                .map(reason -> Counter.builder("holdfast.losses")
                        .description("Leases that ended without their holder releasing them")
                        .tags(tags.and("reason", tagOf(reason)))
                        .register(registry))
                .toArray(Counter[]::new);
    }

    static String tagOf(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }

    Tags tags() {
        return tags;
    }

    void waitStarted() {
        waiting.incrementAndGet();
    }

    @Override
    public void waitEnded(Probe.Result result, long nanos, @Nullable Throwable failure) {
        waiting.decrementAndGet();
        pick(waits, result).record(nanos, NANOSECONDS);
    }

    @Override
    public void leaseBegan() {
        held.incrementAndGet();
    }

    @Override
    public void renewalEnded(boolean confirmed) {
        (confirmed ? confirmedRenewals : failedRenewals).increment();
    }

    @Override
    public void leaseEnded(long nanos, LeaseLoss.@Nullable Reason loss) {
        held.decrementAndGet();
        holds.record(nanos, NANOSECONDS);
        if (loss != null) {
            pick(losses, loss).increment();
        }
    }

    @Override
    public void foundLost() {
        pick(losses, LeaseLoss.Reason.GONE_FROM_STORE).increment();
    }

    @SuppressWarnings("EnumOrdinal") // The arrays are made from values().
    private static <T> T pick(T[] meters, Enum<?> value) {
        return meters[value.ordinal()];
    }

    private Counter renewals(String outcome) {
        return Counter.builder("holdfast.renewals")
                .description("Attempts to renew a lease")
                .tags(tags.and("outcome", outcome))
                .register(registry);
    }

    private AtomicLong gauge(String name, String description) {
        AtomicLong value = new AtomicLong();
        Gauge.builder(name, value::get).description(description).tags(tags).register(registry);
        return value;
    }
}
