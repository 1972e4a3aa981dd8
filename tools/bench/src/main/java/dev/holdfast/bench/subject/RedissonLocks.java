package dev.holdfast.bench.subject;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.redisson.Redisson;
import org.redisson.api.RFencedLock;
import org.redisson.api.RLock;
import org.redisson.api.RSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson's locks, taken with no lease time so that its watchdog renews them. */
final class RedissonLocks implements SharingClient, HoldingClient<RLock> {
    private final RedissonClient redisson;
    private final BiFunction<RedissonClient, String, NamedLock> kind;

    private RedissonLocks(Config config, BiFunction<RedissonClient, String, NamedLock> kind) {
        this.redisson = Redisson.create(config);
        this.kind = kind;
    }

    static RedissonLocks plain(String uri) {
        return plain(config(uri));
    }

    static RedissonLocks plain(String uri, Duration lease) {
        return plain(config(uri).setLockWatchdogTimeout(lease.toMillis()));
    }

    private static RedissonLocks plain(Config config) {
        return new RedissonLocks(config, (redisson, name) -> NamedLock.of(redisson.getLock(name)));
    }

    static RedissonLocks fair(String uri) {
        return new RedissonLocks(config(uri), (redisson, name) -> NamedLock.of(redisson.getFairLock(name)));
    }

    static RedissonLocks fenced(String uri) {
        return new RedissonLocks(config(uri), (redisson, name) -> {
            RFencedLock lock = redisson.getFencedLock(name);
            return NamedLock.of(lock::lockAndGetToken, lock::unlock);
        });
    }

    @Override
    public NamedLock getLock(String name) {
        return kind.apply(redisson, name);
    }

    @Override
    public ReadWriteLock getReadWriteLock(String name) {
        return redisson.getReadWriteLock(name);
    }

    /** Its plain semaphore, which is the quicker of its two: a permit has no lease, and a crash leaks it. */
    @Override
    public NamedLock getPermit(String name, int size) {
        RSemaphore semaphore = redisson.getSemaphore(name);
        semaphore.trySetPermits(size);
        return NamedLock.of(() -> acquire(semaphore), semaphore::release);
    }

    @Override
    public RLock take(String name) {
        RLock lock = redisson.getLock(name);
        lock.lock();
        return lock;
    }

    @Override
    public Optional<Predicate<RLock>> validity() {
        // Its isHeldByCurrentThread asks Redis.
        return Optional.empty();
    }

    @Override
    public void close() {
        redisson.shutdown();
    }

    private static void acquire(RSemaphore semaphore) {
        try {
            semaphore.acquire();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Nothing interrupts a worker", e);
        }
    }

    private static Config config(String uri) {
        Config config = new Config();
        config.useSingleServer().setAddress(uri);
        return config;
    }
}
