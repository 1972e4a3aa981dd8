package dev.holdfast.engine.locks;

import dev.holdfast.DistributedLock;
import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockMode;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.Waiter;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.lease.LeaseHandle;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.spi.Share;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;

/** The two sides of a name, each owned by a thread or by a handle. */
public final class ReadWriteLockView implements DistributedReadWriteLock {
    /** Enough to see a writer beside the readers that it is turning into. */
    private static final int HOLDERS_SEEN = 1000;

    private final Acquirer writer;
    private final Acquirer reader;

    public ReadWriteLockView(Acquirer writer) {
        this.writer = writer;
        this.reader = writer.on(writer.settings().sharing(Share.READ));
    }

    @Override
    public String name() {
        return writer.name();
    }

    @Override
    public DistributedLock readLock() {
        return new ThreadLock(reader);
    }

    @Override
    public DistributedLock writeLock() {
        return new ThreadLock(writer);
    }

    @Override
    public Leasable readSide() {
        return new LeasableView(reader);
    }

    @Override
    public Leasable writeSide() {
        return new LeasableView(writer);
    }

    @Override
    public Lease downgrade(Lease write) {
        if (!(LeaseHandle.unwrap(Limits.present("The lease", write)) instanceof HeldLease held
                && held.isWriteHandleOf(writer.context(), name()))) {
            throw new IllegalArgumentException(write + " is not this client's handle on the write side of lock "
                    + Text.quote(name()) + ". A thread downgrades by taking the read lock before it unlocks.");
        }
        return reader.beside(held).awaitUninterruptibly(LeaseOwner.Kind.HANDLE, 0, outcome -> exchange(held, outcome));
    }

    @Override
    public boolean isReadLocked() {
        return isHeldAs(LockMode.READ);
    }

    @Override
    public boolean isWriteLocked() {
        return isHeldAs(LockMode.EXCLUSIVE);
    }

    private boolean isHeldAs(LockMode mode) {
        return writer.context().inspect(name(), HOLDERS_SEEN, 0).holders().stream()
                .anyMatch(holder -> holder.mode() == mode);
    }

    private static Lease exchange(HeldLease held, Waiter.Outcome outcome) {
        if (!(outcome instanceof Waiter.Won read)) {
            // The store refuses only if it no longer has the write grant.
            held.lose(LeaseLoss.Reason.GONE_FROM_STORE);
            held.checkValid();
            throw new IllegalStateException("A lease that has ended is valid");
        }
        try {
            held.checkValid();
            Lease handle = LeaseHandle.taken(read.lease());
            held.close();
            return handle;
        } catch (IllegalMonitorStateException lost) {
            try {
                read.lease().close();
            } catch (LeaseLostException alsoLost) {
                lost.addSuppressed(alsoLost);
            }
            throw lost;
        }
    }

    @Override
    public String toString() {
        return "DistributedReadWriteLock[" + Text.quote(name()) + "]";
    }
}
