package dev.holdfast.spi;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A store in which each client can post a text for all others to read. Deadlock detection needs it. */
public interface NoticeStore extends InspectableStore {
    /**
     * Replaces this client's notice. Empty text removes it. A client posts twice a second, and a notice must lapse a
     * few seconds after its last posting.
     */
    CompletableFuture<Boolean> post(String notice);

    /** Reads the notices, by the ids of their clients. */
    CompletableFuture<Map<String, String>> notices();
}
