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

    /**
     * One thing that {@link DiagnosableStore#examine()} looked at.
     *
     * @param topic a word or two, such as {@code eviction}
     * @param fix empty if all is well
     */
    record Finding(String topic, Level level, String text, String fix) {

        /** How much a finding matters. */
        public enum Level {
            OK,
            /** The store would not say. */
            UNKNOWN,
            WARNING,
            PROBLEM
        }
    }
}
