package dev.holdfast.spi;

import java.util.concurrent.CompletableFuture;

/**
 * A store that keeps one log of texts for all its clients, bounded in age and in size. The history of holds needs it.
 * A text is whole lines, of up to about 200 kB, and means nothing to the store. None of these operations may hold up
 * one on a lock, so give them a connection of their own. Times are microseconds since 1970, by the store's clock.
 */
public interface HistoryStore extends InspectableStore {
    /**
     * Gets ready to append, and returns the time. A client that records calls it as it connects, after each failure and
     * every so often, so it is also the place to remove texts that have lapsed.
     */
    CompletableFuture<Long> openHistory();

    /**
     * Adds a text, to be kept for {@code keepMillis}, and removes the oldest until at most {@code maxBytes} are left. A
     * repeat may add it again. The result has no texts.
     */
    CompletableFuture<Page> appendHistory(String text, long keepMillis, long maxBytes);

    /**
     * Reads a few hundred kB at most, from the newest text backwards. It may find texts that have lapsed. It creates
     * nothing: a store to which nothing was ever appended has an empty log.
     *
     * @param cursor empty at first, and then that of the page before
     */
    CompletableFuture<Page> readHistory(String cursor);

    /**
     * A part of the log.
     *
     * @param text the texts, joined in the order in which they were appended
     * @param cursor where the older ones are, or empty if there are none
     * @param olderUntil a time after which none of the older ones was appended
     * @param cutAt when the newest text that has been removed for lack of room was appended, or zero
     */
    record Page(String text, String cursor, long olderUntil, long cutAt, long now) {
        /** Returns one without texts. */
        public static Page empty(long cutAt, long now) {
            return new Page("", "", 0, cutAt, now);
        }
    }
}
