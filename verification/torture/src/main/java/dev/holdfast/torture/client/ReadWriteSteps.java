package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.TargetLock.READ_WRITE;
import static dev.holdfast.torture.history.TimeSpan.MILLI;

import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.torture.history.TargetLock;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** One round on the read-write lock: a read, a write or a downgrade, by thread or by handle. */
final class ReadWriteSteps {
    private static final List<TargetLock> TARGETS = List.of(READ_WRITE);
    private static final int WRITE = READ_WRITE.capacity();

    private final Worker worker;
    private final DistributedReadWriteLock lock;

    private ReadWriteSteps(Worker worker) {
        this.worker = worker;
        lock = worker.holdfast.getReadWriteLock(READ_WRITE.lockName());
    }

    static void any(Worker worker) throws InterruptedException {
        worker.pause(100, 500);
        new ReadWriteSteps(worker).run(worker.anyWait(), 50 * MILLI + worker.anyLength(40));
    }

    private void run(long wait, long length) throws InterruptedException {
        switch (worker.random.nextInt(8)) {
            case 0 ->
                worker.use(worker.take(lock.writeLock(), READ_WRITE, WRITE, wait), length, lock.writeLock()::unlock);
            case 1 -> worker.use(worker.take(lock.writeSide(), TARGETS, WRITE, wait), length);
            case 2 -> downgradeByThread(wait, length);
            case 3 -> downgradeByHandle(wait, length);
            case 4, 5 -> worker.use(worker.take(lock.readLock(), READ_WRITE, 1, wait), length, lock.readLock()::unlock);
            default -> worker.use(worker.take(lock.readSide(), TARGETS, 1, wait), length);
        }
    }

    private void downgradeByThread(long wait, long length) throws InterruptedException {
        Optional<ObservedLease> write = worker.take(lock.writeLock(), READ_WRITE, WRITE, wait);
        if (write.isPresent()) {
            Optional<ObservedLease> read = worker.take(lock.readLock(), READ_WRITE, 1, 1000 * MILLI);
            worker.use(write, 0, lock.writeLock()::unlock);
            worker.use(read, length, lock.readLock()::unlock);
        }
    }

    private void downgradeByHandle(long wait, long length) throws InterruptedException {
        Optional<ObservedLease> taken = worker.take(lock.writeSide(), TARGETS, WRITE, wait);
        if (taken.isEmpty()) {
            return;
        }
        ObservedLease write = taken.get();
        write.work(0);
        worker.end(write);
        long call = worker.ask(TARGETS, Worker.NO_LIMIT);
        try {
            Lease read = lock.downgrade(write.lease());
            // Counted from the end of the write lease, so that a writer in between shows as an overlap.
            OptionalLong since = OptionalLong.of(write.seen());
            worker.use(Optional.of(worker.granted(call, TARGETS, read, 1, since)), length);
        } catch (StoreUnavailableException | LeaseLostException e) {
            worker.refused(call, e.toString());
            worker.release(write.lease()::close);
        }
    }
}
