package dev.holdfast.spring.internal.lease;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** What a method sees of the leases that it has taken or re-entered, with its own way to end. It has no state. */
final class MethodLease implements Lease, LeasePart.Whole {
    private final List<Lease> leases;
    private final UnaryOperator<String> storedName;
    private final Supplier<CompletableFuture<Void>> end;

    MethodLease(List<Lease> leases, UnaryOperator<String> storedName, Supplier<CompletableFuture<Void>> end) {
        this.leases = leases;
        this.storedName = storedName;
        this.end = end;
    }

    @Override
    public String name() {
        return leases.get(0).name();
    }

    @Override
    public String id() {
        return leases.get(0).id();
    }

    @Override
    public long token() {
        return leases.get(0).token();
    }

    @Override
    public long token(String name) {
        String stored = storedName.apply(Limits.name(name));
        return leases.stream()
                .filter(lease -> lease.name().equals(stored))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(
                        this + " is not on " + Text.quote(name) + ". Build the name with LockNames.of."))
                .token();
    }

    @Override
    public boolean isValid() {
        return leases.stream().allMatch(Lease::isValid);
    }

    @Override
    public void checkValid() {
        leases.forEach(Lease::checkValid);
    }

    @Override
    public Duration remaining() {
        return leases.stream()
                .map(Lease::remaining)
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    @Override
    public void onLost(Consumer<LeaseLoss> listener) {
        Limits.present("The listener", listener);
        AtomicBoolean told = new AtomicBoolean();
        for (Lease lease : leases) {
            lease.onLost(loss -> {
                if (!told.getAndSet(true)) {
                    listener.accept(loss);
                }
            });
        }
    }

    @Override
    public void extend(Duration duration) {
        leases.forEach(lease -> lease.extend(duration));
    }

    @Override
    public void close() {
        Failures.join(closeAsync());
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        return end.get();
    }

    @Override
    public void closeAfter(Duration time) {
        throw new IllegalMonitorStateException(
                "The annotation releases this lease. For a cool-down, take a mutex in the method and close that one.");
    }

    @Override
    public List<LeasePart> parts() {
        return leases.stream().flatMap(lease -> LeasePart.of(lease).stream()).toList();
    }

    @Override
    public String toString() {
        return "Lease" + leases.stream().map(lease -> Text.quote(lease.name())).toList();
    }
}
