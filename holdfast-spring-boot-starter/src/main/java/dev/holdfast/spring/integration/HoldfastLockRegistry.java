package dev.holdfast.spring.integration;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.util.Limits;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import org.springframework.integration.support.locks.ExpirableLockRegistry;
import org.springframework.integration.support.locks.RenewableLockRegistry;

/**
 * Spring Integration's registry, on Holdfast's reentrant locks. It keeps nothing for a key, so there is nothing to
 * expire, and leases renew themselves.
 *
 * <p>Every lock is a {@link DistributedLock}. With Spring Integration 7 it is also that library's {@code
 * DistributedLock}, whose time to live is a fixed lease.
 */
public final class HoldfastLockRegistry implements RenewableLockRegistry, ExpirableLockRegistry {
    /** The default lease time. */
    private static final Duration DEFAULT_TIME_TO_LIVE = Duration.ofSeconds(30);

    private final Holdfast holdfast;
    private final String prefix;

    /** Makes a registry in which a key is the name of its lock. */
    public HoldfastLockRegistry(Holdfast holdfast) {
        this(holdfast, "");
    }

    /** Makes a registry in which the name of a lock is this prefix and then the key. */
    public HoldfastLockRegistry(Holdfast holdfast, String prefix) {
        this.holdfast = Limits.present("The client", holdfast);
        this.prefix = Limits.present("The prefix", prefix);
    }

    /**
     * Returns the lock of a key.
     *
     * @param lockKey text, a number, a UUID or an enum constant
     * @throws IllegalArgumentException for any other key, whose text might differ between processes
     */
    @Override
    public Lock obtain(Object lockKey) {
        return TimeToLiveAdapter.addTo(lock(lockKey));
    }

    /** Like {@link #renewLock(Object, Duration)}, for 30 seconds. */
    @Override
    public void renewLock(Object lockKey) {
        renewLock(lockKey, DEFAULT_TIME_TO_LIVE);
    }

    /**
     * Keeps this thread's lock for at least this long from now, as {@link dev.holdfast.Lease#extend} does. Only a lock
     * that was taken with a time to live needs it. On Spring Integration 7 this implements the interface's method.
     *
     * @throws IllegalMonitorStateException if this thread does not hold the lock, or its lease was lost
     */
    public void renewLock(Object lockKey, Duration timeToLive) {
        lock(lockKey).currentLease().extend(timeToLive);
    }

    /** Does nothing, since nothing is kept for a key that is not in use. */
    @Override
    public void expireUnusedOlderThan(long age) {}

    private DistributedLock lock(Object key) {
        return holdfast.getLock(prefix + text(Limits.present("A lock key", key)));
    }

    private static String text(Object key) {
        if (key instanceof Enum<?> constant) {
            return constant.name();
        }
        if (key instanceof CharSequence || key instanceof Number || key instanceof UUID) {
            return key.toString();
        }
        throw new IllegalArgumentException("A " + key.getClass().getName()
                + " cannot be a lock key, since its text may differ between processes. Pass a String.");
    }
}
