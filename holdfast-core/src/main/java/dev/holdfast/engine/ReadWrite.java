package dev.holdfast.engine;

import dev.holdfast.DistributedLock;
import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.engine.Waiter.Ownership;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Text;

/** The two sides of a name, each owned by a thread or by a handle. */
final class ReadWrite implements DistributedReadWriteLock {
    private final Acquirer writer;
    private final Acquirer reader;

    ReadWrite(Acquirer writer) {
        this.writer = writer;
        this.reader = writer.on(writer.terms().sharing(Share.READ));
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
        return new Handles(reader);
    }

    @Override
    public Leasable writeSide() {
        return new Handles(writer);
    }

    @Override
    public Lease downgrade(Lease write) {
        if (!(Limits.present("The lease", write) instanceof HeldLease held && held.isWriteHandleOf(writer))) {
            throw new IllegalArgumentException(write + " is not this client's handle on the write side of lock "
                    + Text.quote(name()) + ". A thread downgrades by taking the read lock before it unlocks.");
        }
        if (!(reader.beside(held).awaitUninterruptibly(Ownership.HANDLE, 0) instanceof Waiter.Won read)) {
            // The store refuses only if it no longer has the write grant.
            held.lose(LeaseLoss.Reason.GONE_FROM_STORE);
            held.checkValid();
            throw new IllegalStateException("A lease that has ended is valid");
        }
        try {
            held.checkValid();
            held.close();
            return read.lease();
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
