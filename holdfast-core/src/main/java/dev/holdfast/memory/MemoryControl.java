package dev.holdfast.memory;

import dev.holdfast.Holdfast;
import dev.holdfast.LeaseLoss;
import dev.holdfast.engine.Client;
import dev.holdfast.engine.Limits;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Lets a test steer a {@code memory:} store: move its clock, hold a lock elsewhere, lose a lease or cut the link.
 *
 * <p>Clients of one JVM that use the same {@code memory:name} share locks and a clock until the last of them closes.
 * The clock follows real time; with {@code ?clock=manual} it moves only when told to, and so timed waits end only then.
 * Each method returns when the renewals, time-outs and listeners that it set off have run.
 */
public final class MemoryControl {
    private static final Claimant ELSEWHERE =
            new Claimant(new Claimant.Origin("elsewhere", "elsewhere", 0), "main", null);

    private final MemoryStore store;
    private final TestClock clock;
    private final LockTable table;

    private MemoryControl(MemoryStore store) {
        this.store = store;
        this.clock = store.server.clock;
        this.table = store.server.table;
    }

    /**
     * Returns the controls of a client's store.
     *
     * @throws IllegalArgumentException if it is not a {@code memory:} store
     */
    public static MemoryControl of(Holdfast holdfast) {
        if (holdfast instanceof Client client && client.store() instanceof MemoryStore memory) {
            return new MemoryControl(memory);
        }
        throw new IllegalArgumentException("This client is not on a memory store. Connect it to \"memory:\".");
    }

    /** Lets time pass at once. Leases are renewed on the way; fixed leases and timed waits run out. */
    public void advance(Duration time) {
        clock.advance(Limits.span("The time", time).toNanos());
    }

    /** Lets time pass as if the process were frozen: nothing is renewed, so a long pause loses every lease. */
    public void pause(Duration time) {
        clock.pause(Limits.span("The time", time).toNanos());
    }

    /**
     * Has an imaginary other process hold a lock until {@link #revoke} is called.
     *
     * @throws IllegalStateException if the lock is busy
     */
    public void holdElsewhere(String name) {
        hold(name, Duration.ofDays(36_500));
    }

    /**
     * Has an imaginary other process hold a lock for this long.
     *
     * @throws IllegalStateException if the lock is busy
     */
    public void holdElsewhere(String name, Duration time) {
        hold(name, Limits.fixedLease(time));
    }

    /**
     * Frees a lock, whoever holds it. A holder's lease is lost at once, as {@link LeaseLoss.Reason#REVOKED}.
     *
     * @return whether it was held
     */
    public boolean revoke(String name) {
        return remove(name, true);
    }

    /**
     * Removes a lock without telling its holder, as an eviction does. The holder finds out at its next renewal at the
     * latest, as {@link LeaseLoss.Reason#GONE_FROM_STORE}.
     *
     * @return whether it was held
     */
    public boolean delete(String name) {
        return remove(name, false);
    }

    /** Cuts or restores this client's link to the store. Other clients keep theirs. */
    public void setReachable(boolean reachable) {
        store.setReachable(reachable);
    }

    private void hold(String name, Duration time) {
        Request request = new Request(
                Limits.name(name), UUID.randomUUID().toString(), time.toMillis(), ELSEWHERE, Share.EXCLUSIVE, false);
        if (table.acquire(request, new Store.Listener() {}) instanceof Answer.Refused) {
            throw new IllegalStateException("Lock " + Text.quote(name) + " is busy. Release or revoke it first.");
        }
    }

    private boolean remove(String name, boolean tellHolder) {
        List<String> ids = table.inspect(Limits.name(name), Integer.MAX_VALUE, 0).holders().stream()
                .flatMap(holder -> Stream.ofNullable(holder.entry()))
                .map(Holder.Entry::id)
                .toList();
        for (String id : ids) {
            if (tellHolder) {
                table.revoke(name, id, "");
            } else {
                table.release(name, id);
            }
        }
        clock.advance(0);
        return !ids.isEmpty();
    }
}
