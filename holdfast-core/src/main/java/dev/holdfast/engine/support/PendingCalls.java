package dev.holdfast.engine.support;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.util.Text;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the calls that wait for a lock or for the store, so that a flood of them is refused before it fills the heap. */
public final class PendingCalls {
    private final AtomicInteger count = new AtomicInteger();
    private final int limit;

    public PendingCalls(int limit) {
        this.limit = limit;
    }

    public void add() {
        count.incrementAndGet();
    }

    public void remove() {
        count.decrementAndGet();
    }

    public boolean isFull() {
        return count.get() >= limit;
    }

    public StoreUnavailableException refusal(String name) {
        return new StoreUnavailableException("Could not take lock " + Text.quote(name) + ": this client already has "
                + limit + " calls waiting. Make fewer calls at once, or raise maxPendingCalls.");
    }
}
