package dev.holdfast.spi;

import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** A store that keeps a mark for a name: a number, from 0 to below 2^53, that outlives its grants. Jobs need it. */
public interface MarkStore extends Store {
    /** Reads a name's mark. */
    CompletableFuture<OptionalLong> mark(String name);

    /**
     * Raises a name's mark to {@code value} unless it is higher, and keeps it for {@code keepMillis} from now. False
     * means that the exclusive grant with this id is gone, and nothing was changed.
     */
    CompletableFuture<Boolean> raiseMark(String name, String id, long value, long keepMillis);
}
