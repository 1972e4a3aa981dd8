package dev.holdfast;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One call for a lock, as the {@linkplain History history} or a {@link HoldListener} tells it: who asked, how long it
 * waited, and how its lease ended. A re-entry is not a call of its own, and a lock on several names makes one for each.
 * {@code toString()} gives one line for a log.
 *
 * <p>Times are by the store's clock, to within a round trip. A listener on a client with no history, or whose store has
 * not answered yet, gets them by its own machine's clock.
 */
public interface Hold {
    /** Returns the name of the lock. */
    String name();

    /** Returns the lease's fencing token, or empty if the call was {@link State#NOT_GRANTED}. */
    OptionalLong token();

    /** Returns how the lock was wanted. */
    LockMode mode();

    /** Returns how many permits the lease has. It is 1 unless permits of a semaphore were granted. */
    int permits();

    /** Returns the name of the caller's client. */
    String clientName();

    /** Returns the name of the caller's machine. */
    String host();

    /** Returns the id of the caller's process. */
    long pid();

    /** Returns the name of the thread that asked for the lock. */
    String thread();

    /** Returns when the call was made. */
    Instant asked();

    /** Returns how long the call waited, including its round trip to the store. */
    Duration waited();

    /** Returns when the lease began, or empty if the call was {@link State#NOT_GRANTED}. */
    Optional<Instant> granted();

    /**
     * Returns when the lease or the fruitless wait ended, or empty while it is {@link State#HELD}. If the end is {@link
     * State#UNREPORTED}, this is an estimate of the latest that it can have been.
     */
    Optional<Instant> ended();

    /** Returns what became of the call. */
    State state();

    /** Returns why the lease was {@linkplain State#LOST lost} or {@linkplain State#REVOKED revoked}. */
    Optional<LeaseLoss.Reason> lossReason();

    /**
     * Returns the reason that was given for a revocation. For a call that was not granted it is {@code busy}, {@code
     * withdrawn} (interrupted or cancelled) or {@code failed}. After {@link Lease#closeAfter} it is {@code kept until}
     * and the instant until which the store was asked to keep the name.
     */
    Optional<String> explanation();

    /** What became of a call. */
    enum State {
        /** The lease has not ended. */
        HELD,
        /** Its holder released it. */
        RELEASED,
        /** It ended against its holder's will, for a reason other than a revocation. */
        LOST,
        /** Someone ended it, through {@link Admin} or by its owner id. */
        REVOKED,
        /** The store no longer has the lease, and its end was never reported: its process died, or the record was dropped. */
        UNREPORTED,
        /** The wait ended without a lease. */
        NOT_GRANTED
    }
}
