package dev.holdfast;

import java.util.Optional;

/** A lock that one {@link Lease} holds at a time. */
public interface Mutex extends Leasable {

    /**
     * Asks the store who holds the mutex.
     *
     * @throws StoreUnavailableException if it does not answer
     */
    Optional<LockHolder> holder();

    /**
     * Returns a view whose leases carry an owner id, so that any process can {@linkplain #release(String) release}
     * them. They are otherwise ordinary: this client renews them and ends them when it closes, and two with the same id
     * still exclude each other.
     *
     * @param ownerId any text of up to 1,024 characters that is not blank
     */
    Leasable ownedBy(String ownerId);

    /**
     * Releases the mutex if it is held under this owner id. The lease is lost as {@link
     * LeaseLoss.Reason#REVOKED}, and the next holder may be granted before its client hears of that, so call this only
     * once the work has ended.
     *
     * @return whether it was held under this id and is now released
     * @throws StoreUnavailableException if the store does not answer; the mutex may or may not have been released
     */
    boolean release(String ownerId);
}
