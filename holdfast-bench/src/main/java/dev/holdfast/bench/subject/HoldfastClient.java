package dev.holdfast.bench.subject;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.Mutex;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Predicate;

/** Holdfast's reentrant lock. Fencing and renewal are on by default. */
public final class HoldfastClient implements LockClient, Keeper<DistributedLock> {
    private final Holdfast holdfast;

    HoldfastClient(String uri) {
        holdfast = Holdfast.connect(uri);
    }

    HoldfastClient(String uri, Duration lease) {
        holdfast = Holdfast.builder().uri(uri).leaseTime(lease).build();
    }

    @Override
    public NamedLock getLock(String name) {
        DistributedLock lock = holdfast.getLock(name);
        return NamedLock.of(lock::lock, lock::unlock);
    }

    public Mutex getMutex(String name) {
        return holdfast.getMutex(name);
    }

    /** Returns the mutex for one thread's use. */
    public NamedLock getMutexAsLock(String name) {
        Mutex mutex = holdfast.getMutex(name);
        Deque<Lease> held = new ArrayDeque<>();
        return NamedLock.of(() -> held.push(acquire(mutex)), () -> held.pop().close());
    }

    private static Lease acquire(Mutex mutex) {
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
