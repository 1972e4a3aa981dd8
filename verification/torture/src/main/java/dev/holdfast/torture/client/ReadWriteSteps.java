package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.TargetLock.READ_WRITE;
import static dev.holdfast.torture.history.TimeSpan.MILLI;

import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.torture.history.TargetLock;
import java.util.List;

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
            case 0 -> worker.use(worker.take(lock.writeLock(), READ_WRITE, WRITE, wait), length);
            case 1 -> worker.use(worker.take(lock.writeSide(), TARGETS, WRITE, wait), length);
            case 2 -> downgradeByThread(wait, length);
            case 3 -> downgradeByHandle(wait, length);
            case 4, 5 -> worker.use(worker.take(lock.readLock(), READ_WRITE, 1, wait), length);
            default -> worker.use(worker.take(lock.readSide(), TARGETS, 1, wait), length);
        }
    }

    private void downgradeByThread(long wait, long length) throws InterruptedException {
        ObservedLease write = worker.take(lock.writeLock(), READ_WRITE, WRITE, wait);
        if (!write.wasGranted()) {
            return;
        }
        ObservedLease read;
        try {
            read = worker.take(lock.readLock(), READ_WRITE, 1, 1000 * MILLI);
        } finally {
            worker.use(write, 0);
        }
        worker.use(read, length);
    }

    private void downgradeByHandle(long wait, long length) throws InterruptedException {
        ObservedLease write = worker.take(lock.writeSide(), TARGETS, WRITE, wait);
        if (!write.wasGranted()) {
            return;
        }
        write.work(0);
        worker.end(write);
        ObservedLease read = null;
        try {
            read = worker.ask(TARGETS, 1, Worker.NO_LIMIT)
                    .downgradedFrom(write)
                    .take(() -> lock.downgrade(write.lease()));
        } finally {
            if (read == null || !read.wasGranted()) {
                write.release();
            }
        }
        worker.use(read, length);
    }
}
