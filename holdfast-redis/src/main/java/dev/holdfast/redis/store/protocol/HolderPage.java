package dev.holdfast.redis.store.protocol;

import dev.holdfast.spi.Holder;
import java.util.List;

/** Some holders of a name, and the cursor of the next page, which is {@code 0} after the last. */
public record HolderPage(String cursor, List<Holder> holders) {
    /** The most holders that one call reads. */
    public static final int SIZE = 1000;
}
