package dev.holdfast;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Shows and steers the locks of all clients of a store. Every method blocks, whatever the interrupt status, and throws
 * {@link StoreUnavailableException} if the store does not answer. A revocation that fails so may have taken effect.
 */
public interface Admin {

    /** Returns the first page of {@link #list(String, int, String)}. */
    default Page list(String pattern, int limit) {
        return list(pattern, limit, "");
    }

    /**
     * Lists names that are held, in no order. A name that is held throughout is on at least one page. The store is
     * searched in small steps, so a page may be somewhat longer than {@code limit}, and the last may be empty.
     *
     * @param pattern {@code *} stands for any text and {@code ?} for one character; a backslash makes either plain
     * @param limit 1 to 10,000
     * @param cursor the previous page's {@link Page#next()}, or empty to begin
     * @throws IllegalArgumentException if the store can tell that the cursor is not one of its own
     */
    Page list(String pattern, int limit, String cursor);

    /** Finds who holds a name and who waits for it. A name that is not in use is free, and no error. */
    LockState inspect(String name);

    /**
     * Ends one lease, and never another. Its holder is told, with {@link LeaseLoss.Reason#REVOKED} and this reason, and
     * releases it. If that has not happened within a second, the grant is removed from the store.
     *
     * @param leaseId from {@link LockHolder#leaseId()} or {@link Lease#id()}
     * @param reason any text of up to 1,024 characters that is not blank
     * @return false if that lease did not hold the name. A lease that its holder released just then may give either.
     * @throws IllegalArgumentException if {@code leaseId} does not have the form of a lease id
     * @throws IllegalStateException if its client fell silent while it was passing the lock among its own callers, so that
     *     nobody can tell which lease it is on; {@link #forceRelease} still works
     */
    boolean revoke(String name, String leaseId, String reason);

    /**
     * Like {@link #revoke}, for whoever holds the name now. What Holdfast did not put there is left alone.
     *
     * @return how many leases it ended
     */
    int forceRelease(String name, String reason);

    /**
     * Finds the cycles of threads that each hold a lock and have waited over a second for the next one's. Each is
     * confirmed with its clients, which takes a second or two if there is any.
     */
    List<Deadlock> deadlocks();

    /**
     * Finds the calls that waited for a name or held it at some time from {@code from} to {@code to}, by the store's
     * clock. Give the same time twice to ask who held it then. It reads what clients with {@code ?history=} on their URI
     * have recorded, and this client need not be one of them.
     *
     * @param pattern a name, or a pattern as in {@link #list(String, int, String)}
     * @param limit 1 to 10,000; the newest calls are kept, and unless {@code to} is {@link Instant#MAX}, those that were
     *     not granted are left out first
     * @throws ConfigurationException if the store cannot keep a history, as ZooKeeper cannot
     */
    History history(String pattern, Instant from, Instant to, int limit);

    /** Like {@link #history(String, Instant, Instant, int)}, for the period that ends now. */
    History history(String pattern, Duration period, int limit);

    /**
     * Finds, in the history, the names with the most waiting in the period that ends now. The worst comes first. A wait
     * counts once it has ended; {@link #inspect} shows those that go on.
     *
     * @param pattern a name, or a pattern as in {@link #list(String, int, String)}
     * @param limit 1 to 1,000
     * @throws ConfigurationException if the store cannot keep a history
     */
    List<Contention> contention(String pattern, Duration period, int limit);

    /**
     * Finds the latest run of each job that the store remembers, sorted by name. With more jobs than {@code limit}, it
     * finds any that many.
     *
     * @param pattern as for {@link #list(String, int, String)}
     * @param limit 1 to 10,000
     */
    List<Job.LastRun> jobs(String pattern, int limit);

    /**
     * Lets a job's latest tick run again, if its run is not known to have finished. It starts nothing: the next call for
     * that tick runs it.
     *
     * @return false if the run finished, or there is none
     * @throws LockTimeoutException if the job is running
     */
    boolean reopenJob(String name);

    /**
     * Removes a job's record, such as one with a tick from a clock that was far ahead. Any tick can then run, including
     * one that has run before.
     *
     * @return false if there was none
     * @throws LockTimeoutException if the job is running
     */
    boolean forgetJob(String name);

    /** A part of a listing. */
    interface Page {

        /** Returns the locks on this page. */
        List<LockState> locks();

        /** Returns the cursor of the next page, or empty if this is the last. */
        Optional<String> next();
    }
}
