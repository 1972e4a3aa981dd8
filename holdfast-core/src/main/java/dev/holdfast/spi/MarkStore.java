package dev.holdfast.spi;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A store that keeps a {@link Mark} for a name. Jobs and {@code getOnce} need it. */
public interface MarkStore extends Store {
    /** Reads a name's mark. */
    CompletableFuture<Optional<Mark>> mark(String name);

    /**
     * Sets a name's mark. False means that the exclusive grant with this id is gone, and nothing was changed.
     *
     * @param onlyRaise whether a mark with a higher value keeps that value and its note. Its time is set all the same.
     */
    CompletableFuture<Boolean> setMark(String name, String id, Mark mark, boolean onlyRaise);

    /**
     * Like {@link InspectableStore#names}, for the names that have a mark with a value of at least {@code least}. It may
     * find others too.
     */
    CompletableFuture<Names> markedNames(long least, String cursor, int count);
}
