package dev.holdfast;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Who held a lock when the store was asked. Of a holder that is not a Holdfast client, only {@link #remaining()} can be
 * known. {@code toString()} gives one line for a log.
 */
public interface LockHolder {

    /** Returns the name of the holder's client. */
    Optional<String> clientName();

    /** Returns the name of the holder's machine. */
    Optional<String> host();

    /** Returns the id of the holder's process. */
    OptionalLong pid();

    /** Returns the name of the thread that asked for the lock. */
    Optional<String> thread();

    /** Returns when the lock was granted, by the store's clock. */
    Optional<Instant> since();

    /** Returns the holder's fencing token. */
    OptionalLong token();

    /** Returns the {@linkplain Lease#id() id} of the holder's lease. */
    Optional<String> leaseId();

    /** Returns how it holds the lock. */
    LockMode mode();

    /** Returns how many permits it holds, which is 1 unless the mode is {@link LockMode#PERMITS}. */
    int permits();

    /** Returns how much longer the lock is held if it is neither renewed nor released. Empty if it never expires. */
    Optional<Duration> remaining();
}
