package dev.holdfast;

/**
 * Hears of one client's calls for locks, for an audit log. It needs no history in the store.
 *
 * <p>It is called shortly after each event, in order, on a thread that no lock call waits for. What it throws is logged.
 * A listener that falls 65,536 events behind misses the next ones, and is told how many.
 */
@FunctionalInterface
public interface HoldListener {
    /**
     * Called when a lease begins, with {@link Hold.State#HELD}, and again when it ends; or once, if a wait ends without
     * one. If a release reveals that the store had lost the lease, {@link Hold.State#LOST} may follow {@code RELEASED}.
     */
    void onHold(Hold hold);

    /** Called when events have been dropped. The client also logs a warning. */
    default void onDropped(long count) {}
}
