package dev.holdfast.spring;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.LockMode;
import dev.holdfast.spi.Text;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A lease that calls and transactions share. The last of them to let go releases it. */
final class Hold {
    private final Want want;
    private final Lease lease;
    private final @Nullable DistributedLock ofThread;
    private final AtomicInteger users = new AtomicInteger(1);

    private Hold(Want want, Lease lease, @Nullable DistributedLock ofThread) {
        this.want = want;
        this.lease = lease;
        this.ofThread = ofThread;
    }

    static Hold ofHandle(Want want, Lease lease) {
        return new Hold(want, lease, null);
    }

    /** Such a hold is used only by the thread that has just taken the lock. */
    static Hold ofThread(Want want, DistributedLock lock) {
        return new Hold(want, lock.currentLease(), lock);
    }

    /** Lets go of all, last first, and completes when all are released. */
    static CompletableFuture<Void> releaseAll(Collection<Hold> holds) {
        return releaseAll(holds, Hold::release);
    }

    /** Does the same on this thread. That may be a callback thread, so it must not wait for another one. */
    static CompletableFuture<Void> releaseAllHere(Collection<Hold> holds) {
        return releaseAll(holds, hold -> hold.release(true));
    }

    private static CompletableFuture<Void> releaseAll(
            Collection<Hold> holds, Function<Hold, CompletableFuture<Void>> release) {
        List<Hold> all = List.copyOf(holds);
        CompletableFuture<?>[] releases = new CompletableFuture<?>[all.size()];
        for (int i = all.size() - 1; i >= 0; i--) {
            releases[i] = release.apply(all.get(i));
        }
        return CompletableFuture.allOf(releases);
    }

    Lease lease() {
        return lease;
    }

    boolean isOwnedByThread() {
        return ofThread != null;
    }

    /** Joins the users if this is the lock that is wanted. A thread's lock sees to its own re-entry. */
    boolean reenter(Want.Lock wanted) {
        Want.Lock held = want.lock();
        if (isOwnedByThread() || !held.isSameLock(wanted) || users.get() == 0) {
            return false;
        }
        if (held.mode() == LockMode.READ && wanted.mode() != LockMode.READ) {
            throw new IllegalMonitorStateException(
                    "Lock " + Text.quote(held.name()) + " is held for reading by this"
                            + " call or its transaction, so a write would wait for itself. Take it exclusively from the start.");
        }
        check();
        return retain();
    }

    /** Joins the users, unless the last one has left. */
    boolean retain() {
        return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    /** Throws if the lease has ended while someone still counts on it. */
    void check() {
        try {
            lease.checkValid();
        } catch (IllegalMonitorStateException e) {
            if (users.get() > 0) {
                throw e;
            }
        }
    }

    /** Lets go. The future fails if the lease was lost, whether or not other users remain. */
    CompletableFuture<Void> release() {
        return release(false);
    }

    private CompletableFuture<Void> release(boolean here) {
        try {
            if (users.decrementAndGet() > 0) {
                check();
            } else if (ofThread != null) {
                ofThread.unlock();
            } else if (here) {
                lease.close();
            } else {
                return lease.closeAsync();
            }
            return CompletableFuture.completedFuture(null);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
