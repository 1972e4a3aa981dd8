package dev.holdfast;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A name's holders and waiters when the store was asked, up to 1,000 of each. */
public interface LockState {

    /** Returns the name. */
    String name();

    /** Returns how it is held, or empty if it is free. */
    Optional<LockMode> mode();

    /** Returns the size of the semaphore, if it is held as one. */
    OptionalInt size();

    /** Returns the holders, oldest first. */
    List<LockHolder> holders();

    /**
     * Returns the waiters: those in the store's queue in its order, then those that wait inside their clients. A client
     * makes the latter known once they have waited for a second, up to 200 of them.
     */
    List<LockWaiter> waiters();
}
