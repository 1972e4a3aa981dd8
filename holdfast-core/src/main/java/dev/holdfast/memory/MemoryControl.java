package dev.holdfast.memory;

import dev.holdfast.Holdfast;
import dev.holdfast.LeaseLoss;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.memory.store.MemoryStore;
import dev.holdfast.util.Limits;
import java.time.Duration;

/**
 * Lets a test steer a {@code memory:} store: move its clock, hold a lock elsewhere, lose a lease or cut the link.
 *
 * <p>Clients of one JVM that use the same {@code memory:name} share locks and a clock until the last of them closes.
 * The clock follows real time; with {@code ?clock=manual} it moves only when told to, and so timed waits end only then.
 * Each method returns when the renewals, time-outs and listeners that it set off have run. A name or a
 * time that is null or out of range is an {@link IllegalArgumentException}.
 */
public final class MemoryControl {
    private final MemoryStore store;

    private MemoryControl(MemoryStore store) {
        this.store = store;
    }

    /**
     * Returns the controls of a client's store.
     *
     * @throws IllegalArgumentException if it is not a {@code memory:} store
     */
    public static MemoryControl of(Holdfast holdfast) {
        if (Limits.present("The client", holdfast) instanceof EngineAccess client
                && client.connectedStore().orElse(null) instanceof MemoryStore memory) {
            return new MemoryControl(memory);
        }
        throw new IllegalArgumentException("This client is not on a memory store. Connect it to \"memory:\".");
    }

    /** Lets time pass at once. Leases are renewed on the way; fixed leases and timed waits run out. */
    public void advance(Duration time) {
        store.advance(Limits.span("The time", time));
    }

    /** Lets time pass as if the process were frozen: nothing is renewed, so a long pause loses every lease. */
    public void pause(Duration time) {
        store.pause(Limits.span("The time", time));
    }

    /**
     * Has an imaginary other process hold a lock until {@link #forceRelease} is called.
     *
     * @throws IllegalStateException if the lock is busy
     */
    public void holdElsewhere(String name) {
        store.holdElsewhere(Limits.name(name), Duration.ofDays(36_500));
    }

    /**
     * Has an imaginary other process hold a lock for this long.
     *
     * @throws IllegalStateException if the lock is busy
     */
    public void holdElsewhere(String name, Duration time) {
        store.holdElsewhere(Limits.name(name), Limits.fixedLease(time));
    }

    /**
     * Frees a lock, whoever holds it. A holder's lease is lost at once, as {@link LeaseLoss.Reason#REVOKED}.
     *
     * @return whether it was held
     */
    public boolean forceRelease(String name) {
        return store.remove(Limits.name(name), true);
    }

    /**
     * Removes a lock without telling its holder, as an eviction does. The holder finds out at its next renewal at the
     * latest, as {@link LeaseLoss.Reason#GONE_FROM_STORE}.
     *
     * @return whether it was held
     */
    public boolean delete(String name) {
        return store.remove(Limits.name(name), false);
    }

    /** Cuts or restores this client's link to the store. Other clients keep theirs, and these controls still work. */
    public void setReachable(boolean reachable) {
        store.setReachable(reachable);
    }
}
