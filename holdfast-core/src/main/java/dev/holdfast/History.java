package dev.holdfast;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What a store remembers of some names over some period. Clients record it if their URI has {@code ?history=24h}. */
public interface History {
    /** Returns the calls that waited or held during the period, in the order in which their waits ended. */
    List<Hold> holds();

    /** Tells whether calls were left out because of the limit that the reader gave. */
    boolean hasMore();

    /** Returns when the history was read, by the store's clock. */
    Instant readAt();

    /**
     * Returns the time before which records have been removed for their age or for lack of room. It is empty if the
     * store has no history of any name: no client has recorded any, or all of it has expired.
     */
    Optional<Instant> keptSince();

    /** Tells whether the store's size limit, and not age, is what decides {@link #keptSince()}. */
    boolean isFull();

    /**
     * Returns how many records, of any name, clients have reported dropping since the period began, or with {@link
     * #hasMore()} since about the first call that is shown. A client drops them when the store does not take them.
     */
    long dropped();
}
