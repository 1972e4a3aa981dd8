package dev.holdfast;

/**
 * A fixed number of permits, granted in order of arrival. Each {@link Lease} holds one, and returns it when it ends, so
 * a crash leaks none.
 *
 * <p>The size is kept only while the semaphore is in use. A request that gives another size than those of the present
 * holders fails with {@link ConfigurationException}.
 */
public interface DistributedSemaphore extends Leasable {

    /** Returns how many permits there are. */
    int size();

    /**
     * Returns a view in which each lease holds this many permits, taken all at once.
     *
     * @throws IllegalArgumentException unless {@code count} is from 1 to the size
     */
    Leasable permits(int count);

    /**
     * Asks the store how many permits nobody holds. There are none while the name is held in another mode.
     *
     * @throws ConfigurationException if the semaphore is in use with another size
     * @throws StoreUnavailableException if it does not answer
     */
    int availablePermits();
}
