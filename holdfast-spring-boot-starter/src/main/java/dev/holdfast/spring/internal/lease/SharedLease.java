package dev.holdfast.spring.internal.lease;

import dev.holdfast.Lease;
import dev.holdfast.LockMode;
import dev.holdfast.util.Text;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A lease that calls and transactions share. The last of them to let go releases it. */
public final class SharedLease {
    final LeaseRequest request;

    private final Lease lease;
    private final @Nullable Runnable unlock;
    private final AtomicInteger users = new AtomicInteger(1);

    /** With {@code unlock}, it is used only by the thread that has just taken that lock. */
    SharedLease(LeaseRequest request, Lease lease, @Nullable Runnable unlock) {
        this.request = request;
        this.lease = lease;
        this.unlock = unlock;
    }

    /** Lets go of all, last first, and completes when all are released. */
    public static CompletableFuture<Void> releaseAll(Collection<SharedLease> holds) {
        return releaseAll(holds, false);
    }

    /** With {@code here}, on this thread. That may be a callback thread, so it must not wait for another one. */
    public static CompletableFuture<Void> releaseAll(Collection<SharedLease> holds, boolean here) {
        List<SharedLease> all = List.copyOf(holds);
        CompletableFuture<?>[] releases = new CompletableFuture<?>[all.size()];
        for (int i = all.size() - 1; i >= 0; i--) {
            releases[i] = all.get(i).release(here);
        }
        return CompletableFuture.allOf(releases);
    }

    public Lease lease() {
        return lease;
    }

    public boolean isOwnedByThread() {
        return unlock != null;
    }

    /** Joins the users if this is the lock that is wanted. A thread's lock sees to its own re-entry. */
    boolean reenter(LeaseRequest.Lock wanted) {
        LeaseRequest.Lock held = request.lock();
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
    public boolean retain() {
        return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    /** Throws if the lease has ended while someone still counts on it. */
    public void check() {
        try {
            lease.checkValid();
        } catch (IllegalMonitorStateException e) {
            if (users.get() > 0) {
                throw e;
            }
        }
    }

    /** Lets go. The future fails if the lease was lost, whether or not other users remain. */
    CompletableFuture<Void> release(boolean here) {
        try {
            if (users.decrementAndGet() > 0) {
                check();
                return CompletableFuture.completedFuture(null);
            }
            request.releasing();
            if (unlock != null) {
                unlock.run();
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
