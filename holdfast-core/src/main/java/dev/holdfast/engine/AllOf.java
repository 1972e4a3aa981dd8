package dev.holdfast.engine;

import static java.util.stream.Collectors.joining;

import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.MultiLock;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The view of several names as one lock. Each call is a {@link Gathering}. */
final class AllOf implements MultiLock {
    private final List<Acquirer> parts;

    /** Takes the names sorted and without repeats, all on the same terms. */
    AllOf(List<Acquirer> parts) {
        this.parts = List.copyOf(parts);
    }

    @Override
    public String name() {
        return parts.get(0).name();
    }

    @Override
    public List<String> names() {
        return parts.stream().map(Acquirer::name).toList();
    }

    @Override
    public Lease acquire() throws InterruptedException {
        return blocking(Scheduler.NEVER).await();
    }

    @Override
    public Lease acquire(Duration wait) throws InterruptedException {
        return blocking(Limits.waitNanos(wait)).await();
    }

    @Override
    public Optional<Lease> tryAcquire() {
        try {
            return Optional.of(blocking(0).awaitUninterruptibly());
        } catch (LockTimeoutException busy) {
            return Optional.empty();
        }
    }

    @Override
    public Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
        try {
            return Optional.of(acquire(wait));
        } catch (LockTimeoutException busy) {
            return Optional.empty();
        }
    }

    @Override
    public CompletableFuture<Lease> acquireAsync() {
        return async(Scheduler.NEVER);
    }

    @Override
    public CompletableFuture<Lease> acquireAsync(Duration wait) {
        return async(Limits.waitNanos(wait));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Duration wait, Function<? super Lease, ? extends CompletionStage<T>> body) {
        Limits.present("The body", body);
        return new AsyncCall<T>(body).start(acquireAsync(wait));
    }

    @Override
    public String toString() {
        return names().stream().map(Text::quote).collect(joining(", ", "MultiLock[", "]"));
    }

    private Gathering blocking(long wait) {
        return new Gathering(parts, wait, Thread.currentThread());
    }

    private CompletableFuture<Lease> async(long wait) {
        return new Gathering(parts, wait, null).async((lease, result) -> {
            if (!result.complete(lease)) {
                var unused = lease.startRelease();
            }
        });
    }
}
