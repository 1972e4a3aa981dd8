package dev.holdfast.engine.locks;

import static java.util.stream.Collectors.joining;

import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.MultiLock;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.util.Text;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The view of several names as one lock. Each call is a {@link MultiLockCall}. */
public final class MultiLockView extends LeasableView implements MultiLock {
    private final List<Acquirer> parts;

    /** Takes the names sorted and without repeats, all on the same settings. */
    public MultiLockView(List<Acquirer> parts) {
        super(parts.get(0));
        this.parts = List.copyOf(parts);
    }

    @Override
    public List<String> names() {
        return parts.stream().map(Acquirer::name).toList();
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
    public String toString() {
        return names().stream().map(Text::quote).collect(joining(", ", "MultiLock[", "]"));
    }

    @Override
    Lease await(long wait) throws InterruptedException {
        return blocking(wait).await();
    }

    @Override
    Optional<Lease> awaitUnlessBusy(long wait) throws InterruptedException {
        try {
            return Optional.of(await(wait));
        } catch (LockTimeoutException busy) {
            return Optional.empty();
        }
    }

    @Override
    CompletableFuture<Lease> async(long wait) {
        return new MultiLockCall(parts, wait, null).async((lease, result) -> {
            if (!result.complete(lease)) {
                var unused = lease.startRelease();
            }
        });
    }

    private MultiLockCall blocking(long wait) {
        return new MultiLockCall(parts, wait, Thread.currentThread());
    }
}
