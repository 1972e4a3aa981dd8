package dev.holdfast.engine.locks;

import static java.util.stream.Collectors.joining;

import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.MultiLock;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.lease.CompoundLease;
import dev.holdfast.engine.lease.LeaseFuture;
import dev.holdfast.engine.lease.LeaseHandle;
import dev.holdfast.util.Text;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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
        MultiLockCall<CompoundLease> call = blocking(0);
        try {
            return Optional.of(LeaseHandle.taken(call.awaitUninterruptibly()));
        } catch (LockTimeoutException busy) {
            return Optional.empty();
        } catch (VirtualMachineError e) {
            call.abandon(e);
            throw e;
        }
    }

    @Override
    public String toString() {
        return names().stream().map(Text::quote).collect(joining(", ", "MultiLock[", "]"));
    }

    @Override
    Lease await(long wait) throws InterruptedException {
        MultiLockCall<CompoundLease> call = blocking(wait);
        try {
            return LeaseHandle.taken(call.await());
        } catch (VirtualMachineError e) {
            call.abandon(e);
            throw e;
        }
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
    void start(long wait, LeaseFuture<Lease> result) {
        call(wait, null).async(result, lease -> LeaseFuture.deliver(result, lease));
    }

    private MultiLockCall<CompoundLease> blocking(long wait) {
        return call(wait, acquirer.settings().interruptOnLoss() ? Thread.currentThread() : null);
    }

    private MultiLockCall<CompoundLease> call(long wait, @Nullable Thread toInterrupt) {
        long maxHold = acquirer.settings().maxHold();
        return new MultiLockCall<>(
                parts, wait, held -> CompoundLease.of(held, maxHold, toInterrupt, CompoundLease.BeforeRelease.NONE));
    }
}
