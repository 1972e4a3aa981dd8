package dev.holdfast.spring.integration;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.util.Limits;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import org.springframework.integration.support.locks.LockRegistry;

/**
 * Spring Integration's registry, on Holdfast's reentrant locks. It keeps nothing for a key, so there is nothing to
 * expire, and leases renew themselves.
 *
 * <p>Every lock is a {@link DistributedLock}. With Spring Integration 7 it is also that library's {@code
 * DistributedLock}, whose time to live is a fixed lease.
 */
public final class HoldfastLockRegistry implements LockRegistry {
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
        return TimeToLive.addTo(holdfast.getLock(prefix + text(Limits.present("A lock key", lockKey))));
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
