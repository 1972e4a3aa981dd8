package dev.holdfast.spi;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A store that can tell who holds what. {@code holder()}, {@code isLocked()}, {@code availablePermits()}, {@code
 * leader()} and the admin API need it.
 */
public interface InspectableStore extends Store {
    /** Finds up to {@code holders} of a name's holders, and the first {@code places} of its queue. */
    CompletableFuture<Occupancy> inspect(String name, int holders, int places);

    /** Finds one of a name's holders. */
    default CompletableFuture<Optional<Holder>> holder(String name) {
        return inspect(name, 1, 0).thenApply(found -> found.holders().stream().findFirst());
    }

    /**
     * Takes one short step in a search for the names that are held, and finds about {@code count} at most. It may find
     * none, repeat one, or find one that is free. A cursor that it did not give is an {@link IllegalArgumentException}.
     *
     * @param cursor empty at first
     */
    CompletableFuture<Names> names(String cursor, int count);
}
