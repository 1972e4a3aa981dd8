package dev.holdfast.bench.subject;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Mutex;
import java.time.Duration;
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
