package dev.holdfast.spi;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A store that can judge its server's settings. {@code holdfast doctor} reports what it finds. */
public interface DiagnosableStore extends Store {
    /** Looks for what would make the store unsafe for locks. It changes nothing. */
    CompletableFuture<List<Finding>> examine();

    /**
     * Looks, for a bounded time, for other sets of Holdfast's locks on the same server. It returns what a URI would have to
     * say for each, such as {@code ?prefix=shop:}.
     */
    default CompletableFuture<List<String>> neighbours() {
        return CompletableFuture.completedFuture(List.of());
    }
}
