package dev.holdfast;

import dev.holdfast.util.Limits;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.ServiceLoader;

/**
 * A client of one lock store. It is thread-safe; make one for the application and close it at shutdown.
 *
 * <p>Every {@code get…} method is cheap and does no I/O, and two objects for one name are the same lock. A name is any
 * text of up to 1,024 characters that is not blank; anything else is an {@link IllegalArgumentException}. The
 * {@linkplain dev.holdfast package} lists the failures that all calls share.
 */
public interface Holdfast extends AutoCloseable {

    /**
     * Connects with the default settings.
     *
     * @param uri such as {@code redis://localhost:6379} or {@code memory:}
     * @throws ConfigurationException if the URI is null or malformed, or the store refuses the credentials or the TLS
     *     mode
     * @throws StoreUnavailableException if the store cannot be reached
     */
    static Holdfast connect(String uri) {
        return builder().uri(uri).build();
    }

    /** Starts a client with settings other than the defaults. */
    static Builder builder() {
        // The engine's ClientBuilder. It is looked up, so that the API does not depend on its implementation.
        return ServiceLoader.load(Builder.class, Builder.class.getClassLoader())
                .findFirst()
                .orElseThrow(
                        () -> new ConfigurationException(
                                "The files in META-INF/services of holdfast-core are missing. Keep them when you repack its jar."));
    }

    /** Returns the reentrant lock of this name, which a thread owns. */
    default DistributedLock getLock(String name) {
        return getLock(name, LockOptions.defaults());
    }

    /** Returns the reentrant lock of this name. The options apply to leases taken through the returned object. */
    DistributedLock getLock(String name, LockOptions options);

    /** Returns the mutex of this name, which a {@link Lease} owns. It and {@code getLock(name)} exclude each other. */
    default Mutex getMutex(String name) {
        return getMutex(name, LockOptions.defaults());
    }

    /** Returns the mutex of this name. The options apply to leases taken through the returned object. */
    Mutex getMutex(String name, LockOptions options);

    /** Returns the lock of this name, taken {@linkplain LockOptions#withFairness in strict order of arrival}. */
    default DistributedLock getFairLock(String name) {
        return getFairLock(name, LockOptions.defaults());
    }

    /** Returns the lock of this name, taken in strict order of arrival whatever the options say of fairness. */
    DistributedLock getFairLock(String name, LockOptions options);

    /** Returns the read-write lock of this name. Its write side is {@code getLock(name)}. */
    default DistributedReadWriteLock getReadWriteLock(String name) {
        return getReadWriteLock(name, LockOptions.defaults());
    }

    /** Returns the read-write lock of this name. The options apply to both sides. */
    DistributedReadWriteLock getReadWriteLock(String name, LockOptions options);

    /** Returns the semaphore of this name, whose {@code size} is its number of permits: 1 to 1,000,000. */
    default DistributedSemaphore getSemaphore(String name, int size) {
        return getSemaphore(name, size, LockOptions.defaults());
    }

    /** Returns the semaphore of this name. The options apply to leases taken through the returned object. */
    DistributedSemaphore getSemaphore(String name, int size, LockOptions options);

    /** Returns a lock on all these names at once: one or more, in any order. */
    default MultiLock getMultiLock(String... names) {
        return getMultiLock(Arrays.asList(Limits.present("The array of names", names)));
    }

    /** Returns a lock on all these names at once: one or more, in any order. */
    default MultiLock getMultiLock(Collection<String> names) {
        return getMultiLock(names, LockOptions.defaults());
    }

    /** Returns a lock on all these names at once. The options apply to each name. */
    MultiLock getMultiLock(Collection<String> names, LockOptions options);

    /** Returns the election of this name. */
    default Election getElection(String name) {
        return getElection(name, LockOptions.defaults());
    }

    /** Returns the election of this name. The options apply to the terms of this client's candidates. */
    Election getElection(String name, LockOptions options);

    /**
     * Returns the partitions of this name, of which there are {@code count}: 1 to 16,384. The name may have up to 1,000
     * characters, because the names of the partitions' locks are made from it.
     */
    default Partitions getPartitions(String name, int count) {
        return getPartitions(name, count, LockOptions.defaults());
    }

    /** Returns the partitions of this name. The options apply to the leases of this client's members. */
    Partitions getPartitions(String name, int count, LockOptions options);

    /** Returns the guard that lets a task succeed once for this key. */
    default Once getOnce(String name) {
        return getOnce(name, LockOptions.defaults());
    }

    /** Returns the guard that lets a task succeed once for this key. The options apply to the lease of each run. */
    Once getOnce(String name, LockOptions options);

    /** Returns the job of this name. */
    default Job getJob(String name) {
        return getJob(name, LockOptions.defaults());
    }

    /** Returns the job of this name. The options apply to the lease of each run. */
    Job getJob(String name, LockOptions options);

    /** Returns the view in which the locks of all clients can be listed, inspected and revoked. */
    Admin admin();

    /**
     * Fails the waiters with {@link IllegalStateException}, tells the holders ({@link
     * LeaseLoss.Reason#CLIENT_CLOSED}), releases their locks and stops every thread of the client. If the store is
     * down it gives up after a few seconds, and the leases lapse. Closing twice is harmless: a second
     * call waits for the releases of the first.
     */
    @Override
    void close();

    /**
     * Closes like {@link #close()}, but first gives holders up to {@code grace} to finish, and renews meanwhile. Waiters
     * fail at once. An interrupt does not shorten the grace; a {@link #close()} on another thread does.
     */
    void close(Duration grace);

    /** The settings of a client. A value out of range is an {@link IllegalArgumentException}. */
    interface Builder {

        /** Sets the store. A URI that is missing, null or malformed fails {@link #build()}. */
        Builder uri(String uri);

        /** Sets how long a lease outlives a dead holder: 500 ms to 365 days, 30 s by default. Renewal stays on. */
        Builder leaseTime(Duration leaseTime);

        /**
         * Sets how often a lease is renewed: at least 50 ms and at most half the lease time, a third of it by default.
         * A lock with a lease time of its own is renewed at the same fraction of that.
         */
        Builder renewalInterval(Duration renewalInterval);

        /** Ends every lease that has been held for this long: 50 ms to 100 years. There is no limit by default. */
        Builder maxHoldTime(Duration maxHoldTime);

        /** Sets how long a call with no time limit rides out an unreachable store: one minute by default. */
        Builder outageLimit(Duration outageLimit);

        /** Sets the name by which others see this client, such as that of the service: "holdfast" by default. */
        Builder clientName(String clientName);

        /**
         * Sets whether a thread of this client that is found in a {@link Deadlock} may get a {@link DeadlockException}
         * instead of waiting on. One thread of each cycle does, within a few seconds. It is off by default.
         */
        Builder breakDeadlocks(boolean breakDeadlocks);

        /**
         * Sets whether {@link #build()} succeeds while the store is unreachable. The client then keeps trying in the
         * background, and its calls fail as in any outage until it has connected. It is off by default.
         */
        Builder connectLazily(boolean connectLazily);

        /**
         * Sets how many calls may wait at once, for a lock or for the store: at least 1, and 500,000 by default. A further
         * one fails at once with {@link StoreUnavailableException}. Locks that are held do not count.
         */
        Builder maxPendingCalls(int maxPendingCalls);

        /**
         * Logs one warning, with the stack of the thread that took it, for each lease that has been held for this long:
         * 50 ms to 100 years. The lease goes on. Leaders and partitions are exempt. There is no warning by default.
         */
        Builder longHoldWarning(Duration time);

        /** Adds a listener for this client's holds and fruitless waits. It works with or without a history. */
        Builder addHoldListener(HoldListener listener);

        /**
         * Connects.
         *
         * @throws ConfigurationException if the URI is missing or malformed, the settings contradict each other, or
         *     the store refuses the credentials or the TLS mode
         * @throws StoreUnavailableException if the store cannot be reached, unless the client connects lazily
         */
        Holdfast build();
    }
}
