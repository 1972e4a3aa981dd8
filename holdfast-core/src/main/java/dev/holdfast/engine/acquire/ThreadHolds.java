package dev.holdfast.engine.acquire;

import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.internal.ClientClock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The locks that one thread has taken from one client and not yet unlocked. Only that thread changes it,
 * under the monitor, so that a report of long waits can read it.
 */
public final class ThreadHolds {
    private static final int UNLOCKS_REMEMBERED = 8;
    private static final int ABANDONED_KEPT = 256;
    private static final int MAX_DESCRIBED = 100;

    private final Map<String, Hold> byName = new LinkedHashMap<>(4);
    /** Only so that a second unlock gets a message of its own. */
    private final Deque<String> lastUnlocked = new ArrayDeque<>(UNLOCKS_REMEMBERED);

    /** The thread's read locks. This object has its exclusive ones. */
    private @Nullable ThreadHolds reads;

    private long lastUnlockEnded;
    private int sweepAt = 2 * ABANDONED_KEPT;

    @Nullable
    public Hold get(String name) {
        Hold hold = byName.get(name);
        if (hold != null && (hold.lease.isReleased() || hold.lease.owner.abandoned)) {
            // An error of the JVM has cut a lock() or an unlock() short.
            remove(hold);
            return get(name);
        }
        return hold;
    }

    public ThreadHolds reads() {
        if (reads == null) {
            synchronized (this) {
                reads = new ThreadHolds();
            }
        }
        return reads;
    }

    public boolean isReading(String name) {
        Hold hold = reads == null ? null : reads.get(name);
        return hold != null && hold.lease.isValid();
    }

    public boolean isEmpty() {
        return byName.isEmpty() && (reads == null || reads.isEmpty());
    }

    /** Returns some of the valid leases. Any thread may ask. */
    public Stream<HeldLease> validLeases() {
        return leases().stream().filter(HeldLease::isValid).limit(MAX_DESCRIBED);
    }

    public void add(HeldLease lease) {
        Hold hold = put(lease);
        lease.reportTaken(() -> hold.knownLost);
    }

    private synchronized Hold put(HeldLease lease) {
        Hold lost = get(lease.name());
        Hold hold = new Hold(lease, lost == null ? null : lost.flattened());
        byName.remove(lease.name());
        byName.put(lease.name(), hold);
        if (byName.size() >= sweepAt) {
            forgetAbandoned();
        }
        return hold;
    }

    public synchronized void remove(Hold hold) {
        String name = hold.lease.name();
        if (hold.outer != null) {
            byName.put(name, hold.outer);
            return;
        }
        byName.remove(name);
        if (lastUnlocked.size() == UNLOCKS_REMEMBERED) {
            lastUnlocked.removeFirst();
        }
        lastUnlocked.addLast(name);
    }

    public void unlockEnded(long now) {
        lastUnlockEnded = now;
    }

    /** Tells whether the thread is back for the name that it has only just unlocked. */
    public boolean isLooping(String name, ClientClock clock) {
        return name.equals(lastUnlocked.peekLast()) && clock.scheduler().now() - lastUnlockEnded < clock.loopGap();
    }

    public boolean wasJustUnlocked(String name) {
        return lastUnlocked.contains(name);
    }

    private synchronized List<HeldLease> leases() {
        Stream<HeldLease> own = byName.values().stream().map(hold -> hold.lease);
        return Stream.concat(own, reads == null ? Stream.empty() : reads.leases().stream())
                .toList();
    }

    /** Pooled threads live long, and some callers never unlock a lease that has ended. The newest are kept. */
    private void forgetAbandoned() {
        byName.values().stream()
                .filter(Hold::mayBeAbandoned)
                .limit(byName.size() - ABANDONED_KEPT)
                .toList()
                .forEach(hold -> byName.remove(hold.lease.name()));
        sweepAt = 2 * Math.max(byName.size(), ABANDONED_KEPT);
    }

    /** A thread's lease on one name, and how many unlocks it owes. */
    public static final class Hold {
        public final HeldLease lease;
        /** A lost hold that the thread had not unlocked when it took the lock afresh. */
        final @Nullable Hold outer;

        public int count = 1;
        public boolean knownLost;

        private Hold(HeldLease lease, @Nullable Hold outer) {
            this.lease = lease;
            this.outer = outer;
        }

        /** Tells whether the lease has ended in a way after which callers commonly skip the unlock. */
        public boolean mayBeAbandoned() {
            return !lease.isValid() && (knownLost || lease.isFixed());
        }

        /** Keeps the chain of lost holds one link long. */
        private Hold flattened() {
            Hold merged = new Hold(lease, null);
            merged.count = (int) Math.min((long) count + (outer == null ? 0 : outer.count), Integer.MAX_VALUE);
            merged.knownLost = true;
            return merged;
        }
    }
}
