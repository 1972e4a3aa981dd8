package dev.holdfast.bench.subject;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import dev.holdfast.Mutex;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.Predicate;

/** Holdfast's reentrant lock. Fencing and renewal are on by default. */
public final class HoldfastClient implements SharingClient, HoldingClient<DistributedLock> {
    private final Holdfast holdfast;

    private final LockOptions options;

    HoldfastClient(String uri, LockOptions options) {
        this.options = options;
        holdfast = Holdfast.connect(uri);
    }

    HoldfastClient(String uri, Duration lease) {
        options = LockOptions.defaults();
        holdfast = Holdfast.builder().uri(uri).leaseTime(lease).build();
    }

    @Override
    public NamedLock getLock(String name) {
        return NamedLock.of(holdfast.getLock(name, options));
    }

    @Override
    public ReadWriteLock getReadWriteLock(String name) {
        return holdfast.getReadWriteLock(name);
    }

    @Override
    public NamedLock getPermit(String name, int size) {
        return asLock(holdfast.getSemaphore(name, size));
    }

    public Mutex getMutex(String name) {
        return holdfast.getMutex(name);
    }

    /** Returns the mutex for one thread's use. */
    public NamedLock getMutexAsLock(String name) {
        return asLock(holdfast.getMutex(name));
    }

    private static NamedLock asLock(Leasable mutex) {
        Deque<Lease> held = new ArrayDeque<>();
        return NamedLock.of(() -> held.push(acquire(mutex)), () -> held.pop().close());
    }

    private static Lease acquire(Leasable mutex) {
        try {
            return mutex.acquire();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Nothing interrupts a worker", e);
        }
    }

    @Override
    public DistributedLock take(String name) {
        DistributedLock lock = holdfast.getLock(name);
        lock.lock();
        return lock;
    }

    @Override
    public Optional<Predicate<DistributedLock>> validity() {
        return Optional.of(DistributedLock::isHeldByCurrentThread);
    }

    @Override
    public void close() {
        holdfast.close();
    }
}
