package dev.holdfast;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One grant of a lock. It is valid until it is released or lost, and never valid again. It is thread-safe. */
public interface Lease extends AutoCloseable {

    /** Returns the name of the lock. */
    String name();

    /** Returns an id that no other lease has. */
    String id();

    /**
     * Returns the fencing token, which is greater than that of every earlier lease on this name. Send it with each
     * write, and have the protected resource refuse a token lower than the highest that it has seen.
     */
    long token();

    /**
     * Returns the fencing token for one of the names of a {@link MultiLock}, or for this lease's only name.
     *
     * @throws IllegalArgumentException if the lease is not on that name
     */
    long token(String name);

    /** Tells whether the lease still holds. It reads the clock and does no I/O, so it notices a pause at once. */
    boolean isValid();

    /**
     * Returns normally if the lease still holds.
     *
     * @throws LeaseLostException if it was lost
     * @throws IllegalMonitorStateException if it was released
     */
    void checkValid();

    /** Returns how long the lease stays valid if nothing renews it, or zero once it has ended. */
    Duration remaining();

    /**
     * Calls {@code listener} once if the lease is lost, or already has been. It runs on one of the client's few
     * listener threads, so keep it short: the lock is kept from others for 500 ms at most. What it throws is logged.
     */
    void onLost(Consumer<LeaseLoss> listener);

    /**
     * Has the store keep the lease for at least {@code time} from now: 50 ms to 365 days. It never shortens a
     * lease, and does not lift the maximum hold time.
     *
     * @throws LeaseLostException if the lease was lost
     * @throws IllegalMonitorStateException if it was released
     * @throws StoreUnavailableException if the store did not confirm; the earlier deadline stands
     */
    void extend(Duration time);

    /**
     * Releases the lease, whatever the thread's interrupt status. If the store is unreachable this returns normally
     * within a second, and the release finishes in the background. A second call does nothing.
     *
     * @throws LeaseLostException if the lease was lost, so that the work was not protected to its end
     * @throws IllegalMonitorStateException if it is the lease of a {@link DistributedLock}, which ends by unlocking
     */
    @Override
    void close();

    /**
     * Like {@link #close()}, without blocking. The lease is invalid as soon as this returns. The future fails with
     * {@link LeaseLostException} if the lease was lost, and cancelling it does not stop the release.
     *
     * @throws IllegalMonitorStateException if it is the lease of a {@link DistributedLock}, which ends by unlocking
     */
    CompletableFuture<Void> closeAsync();

    /**
     * Ends the lease for its holder now, and has the store keep the name taken for {@code time} from now, even if this
     * process exits. Nobody else gets it meanwhile, and neither does this client. No loss is reported. It returns when
     * the store has confirmed, whatever the interrupt status, and a later {@link #close()} does nothing.
     *
     * @param time up to 365 days; with zero or less, this is {@link #close()}
     * @throws LeaseLostException if the lease was lost. The name is not kept. If only the store knew that one name of a
     *     {@link MultiLock} was lost, the others are.
     * @throws StoreUnavailableException if the store did not confirm within three seconds. The lease has ended, and the
     *     client keeps trying, but the name may be free as soon as the lease would have lapsed.
     * @throws IllegalMonitorStateException if it was released, or is the lease of a {@link DistributedLock}, a {@link
     *     Job} or a {@link Once}
     */
    void closeAfter(Duration time);
}
