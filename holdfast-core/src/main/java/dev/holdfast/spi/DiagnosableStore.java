package dev.holdfast.spi;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A store that can judge its server's settings. {@code holdfast doctor} reports what it finds. */
public interface DiagnosableStore extends Store {
    /** Looks for what would make the store unsafe for locks. It changes nothing. */
    CompletableFuture<List<Finding>> examine();
}
