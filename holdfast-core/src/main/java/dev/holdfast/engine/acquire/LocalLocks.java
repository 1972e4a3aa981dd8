package dev.holdfast.engine.acquire;

import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Store;
import dev.holdfast.util.PendingReleases;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client's {@link LocalLock}s. It leads each call, and each message of the store, to the right one. */
public final class LocalLocks implements Store.Listener {
    private static final int LOCKS_PER_STEP = 1000;

    public final ClientContext context;
    public final LongAdder releasesConfirmed = new LongAdder();
    public final LongWaits longWaits;

    @SuppressWarnings("ThreadLocalUsage") // Holds are per client: two clients in one thread exclude each other.
    public final ThreadLocal<@Nullable ThreadHolds> holds = new ThreadLocal<>();

    /** Present if a holder does not wait for the answer to its release. */
    final @Nullable PendingReleases backgroundReleases;

    private final Map<Object, LocalLock> locks = new ConcurrentHashMap<>();

    public LocalLocks(ClientContext context, LongWaits longWaits, boolean releasesInBackground) {
        backgroundReleases = releasesInBackground ? new PendingReleases() : null;
        this.context = context;
        this.longWaits = longWaits;
    }

    /** Returns the locks of the calling thread. */
    public ThreadHolds holds() {
        ThreadHolds mine = holds.get();
        if (mine == null) {
            mine = new ThreadHolds();
            holds.set(mine);
        }
        return mine;
    }

    /** Starts a wait, in the local lock of its name or in one of its own. */
    public void enqueue(Waiter waiter) {
        if (context.refusesCalls()) {
            waiter.end(new Waiter.Failed(context.refusal(waiter.name)));
            return;
        }
        Object key = waiter.owner.settings.needsOwnPlace() ? (Object) context.ids.nextSerial() : waiter.name;
        LocalLock lock = lockFor(waiter.name, key);
        waiter.lock = lock;
        try {
            lock.post(() -> lock.acquire(waiter));
        } catch (VirtualMachineError e) {
            // A new lock that nobody has joined would stay for ever.
            context.retries.add(lock, e);
            throw e;
        }
    }

    @Override
    public void wake(String name, String id) {
        postTo(name, id, LocalLock::wake);
    }

    @Override
    public void granted(String name, String id, long attempt, Answer.Granted grant) {
        postTo(name, id, lock -> lock.handedOver(id, attempt, grant));
    }

    @Override
    public void wakeAll() {
        postInSteps(locks.values().iterator(), LocalLock::wake);
    }

    @Override
    public void renewAll() {
        postInSteps(locks.values().iterator(), LocalLock::renewNow);
    }

    @Override
    public void revoked(String name, String id, long token, String reason) {
        postTo(name, id, lock -> lock.revoked(id, token, reason));
    }

    /** Ends every wait with the client's refusal. */
    public void failWaiters() {
        postToAll(LocalLock::failWaiters);
    }

    public void endLeases(Reason reason) {
        postToAll(lock -> lock.endLease(reason));
    }

    /** Returns how many names have a waiter, a holder or a release under way. */
    public int size() {
        return locks.size();
    }

    public int sizeWithoutElections() {
        return (int) locks.values().stream().filter(lock -> !lock.isElection).count();
    }

    public void remove(LocalLock lock) {
        locks.remove(lock.key, lock);
    }

    /** Not computeIfAbsent, which leaves its place in the map reserved for ever if the stack runs out. */
    private LocalLock lockFor(String name, Object key) {
        LocalLock known = locks.get(key);
        if (known != null) {
            return known;
        }
        LocalLock fresh = new LocalLock(this, name, key);
        LocalLock earlier = locks.putIfAbsent(key, fresh);
        return earlier != null ? earlier : fresh;
    }

    /** A few at a time, because the store's thread, which brings the news, also brings the answers to renewals. */
    private void postInSteps(Iterator<LocalLock> rest, Consumer<LocalLock> task) {
        for (int i = 0; i < LOCKS_PER_STEP && rest.hasNext(); i++) {
            LocalLock lock = rest.next();
            lock.post(() -> task.accept(lock));
        }
        if (rest.hasNext()) {
            context.scheduler.at(context.scheduler.now(), () -> postInSteps(rest, task));
        }
    }

    /** Posts to the lock that has the request or the grant with this id to itself, or else to that of the name. */
    private void postTo(String name, String id, Consumer<LocalLock> task) {
        LocalLock own = locks.get(context.ids.serialOf(id));
        LocalLock lock = own != null ? own : locks.get(name);
        if (lock != null) {
            lock.post(() -> task.accept(lock));
        }
    }

    private void postToAll(Consumer<LocalLock> task) {
        locks.values().forEach(lock -> lock.post(() -> task.accept(lock)));
    }

    /** Hears of the waits that the store's queues do not tell all about. No method may block. */
    public interface LongWaits {
        void add(Waiter waiter);

        /** The waiter has left, or the store's queue is about to show it. */
        void changed(Waiter waiter);
    }
}
