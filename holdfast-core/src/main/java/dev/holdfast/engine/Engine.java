package dev.holdfast.engine;

import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Probe;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Store;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client's gates, and what they share. */
final class Engine {
    /** How long a call that owes its caller an answer waits for the store. It keeps timed calls within one second. */
    static final long ANSWER_WAIT = 750 * Terms.MILLI;
    /** How long the listeners of a lost lease can keep its lock from being released. */
    static final long LISTENER_WAIT = 500 * Terms.MILLI;

    private static final long FIRST_BACK_OFF = 10 * Terms.MILLI;
    private static final long LAST_BACK_OFF = 250 * Terms.MILLI;

    final Store store;
    final Scheduler scheduler;
    final Callbacks callbacks;
    final Queries queries;
    final Spinner spinner = new Spinner();
    final long outageLimit;
    final LongAdder releasesConfirmed = new LongAdder();

    private final Claimant.Origin origin;
    final String clientId = newClientId();
    final WaitBoard board;

    volatile @Nullable Probe probe;

    @SuppressWarnings("ThreadLocalUsage") // Holds are per client: two clients in one thread exclude each other.
    private final ThreadLocal<@Nullable Holds> holds = new ThreadLocal<>();

    private final AtomicLong serials = new AtomicLong();
    private final Map<Object, Gate> gates = new ConcurrentHashMap<>();

    private volatile boolean closed;

    Engine(
            BiFunction<String, Store.Listener, Store> opener,
            Claimant.Origin origin,
            long outageLimit,
            boolean breaksDeadlocks) {
        this.origin = origin;
        this.outageLimit = outageLimit;
        store = opener.apply(clientId, new News());
        scheduler = store.scheduler();
        callbacks = new Callbacks(scheduler);
        queries = new Queries(scheduler);
        board = new WaitBoard(this, breaksDeadlocks);
    }

    /** Returns how long to wait after a failure that follows {@code earlierFailures} others. */
    static long backOff(int earlierFailures) {
        return Math.min(FIRST_BACK_OFF << Math.min(earlierFailures, 8), LAST_BACK_OFF);
    }

    long nextSerial() {
        return serials.incrementAndGet();
    }

    String idOf(long serial) {
        return clientId + ":" + serial;
    }

    Instant wallTimeOf(long time) {
        return Instant.ofEpochMilli(System.currentTimeMillis() - (scheduler.now() - time) / Terms.MILLI);
    }

    /** Returns the locks of the calling thread. */
    Holds holds() {
        Holds mine = holds.get();
        if (mine == null) {
            mine = new Holds();
            holds.set(mine);
        }
        return mine;
    }

    @Nullable
    Holds holdsIfAny() {
        return holds.get();
    }

    /** Blocks for {@link Store#inspect}. */
    Occupancy inspect(String name, int holders, int places) {
        return queries.ask("inspect", name, attempt -> store.inspect(name, holders, places));
    }

    /** Describes the calling thread. */
    Claimant claimant(Terms terms) {
        return new Claimant(origin, threadName(), terms.ownerId());
    }

    /** Starts to wait for a lock, for {@code wait} nanoseconds or {@link Scheduler#NEVER}. */
    Waiter startWait(String name, Terms terms, Waiter.Ownership ownership, long wait) {
        return startWait(name, terms, claimant(terms), ownership, wait);
    }

    Waiter startWait(String name, Terms terms, Claimant claimant, Waiter.Ownership ownership, long wait) {
        Waiter waiter = new Waiter(this, name, terms, claimant, ownership, wait);
        enqueue(waiter);
        return waiter;
    }

    void enqueue(Waiter waiter) {
        if (closed) {
            waiter.outcome.complete(new Waiter.Failed(Errors.closed(waiter.name)));
            return;
        }
        Object key = waiter.terms.needsOwnPlace() ? (Object) nextSerial() : waiter.name;
        Gate gate = gates.get(key);
        Gate joined = gate != null ? gate : gates.computeIfAbsent(key, absent -> new Gate(this, waiter.name, key));
        waiter.gate = joined;
        joined.post(() -> joined.join(waiter));
    }

    void withdraw(Waiter waiter) {
        end(waiter, new Waiter.Withdrawn());
    }

    /** Ends a wait, unless it already has an outcome. */
    void end(Waiter waiter, Waiter.Outcome outcome) {
        if (waiter.outcome.complete(outcome)) {
            Gate gate = waiter.gate;
            if (gate != null) {
                gate.post(() -> gate.leave(waiter));
            }
        }
    }

    void remove(Gate gate) {
        gates.remove(gate.key, gate);
    }

    /** See {@link Store.Listener#revoked}. It does nothing if the grant is another client's. */
    void revoked(String name, String grantId, long token, String explanation) {
        postTo(name, grantId, gate -> gate.revoked(grantId, token, explanation));
    }

    /** Posts to the gate that has the request or the grant with this id to itself, or else to that of the name. */
    private void postTo(String name, String id, Consumer<Gate> task) {
        Gate own = id.startsWith(clientId) ? gates.get(serialOf(id)) : null;
        Gate gate = own != null ? own : gates.get(name);
        if (gate != null) {
            gate.post(() -> task.accept(gate));
        }
    }

    void postToAll(Consumer<Gate> task) {
        gates.values().forEach(gate -> gate.post(() -> task.accept(gate)));
    }

    int busyNames() {
        return gates.size();
    }

    boolean isClosed() {
        return closed;
    }

    /** Refuses new waiters from now on. */
    void refuseWaiters() {
        closed = true;
        postToAll(Gate::failWaiters);
    }

    private long serialOf(String id) {
        try {
            return Long.parseLong(id, clientId.length() + 1, id.length(), 10);
        } catch (NumberFormatException | IndexOutOfBoundsException notOurs) {
            return 0;
        }
    }

    private static String newClientId() {
        byte[] random = new byte[10];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    private static String threadName() {
        Thread thread = Thread.currentThread();
        String name = thread.getName();
        // Virtual threads have no name unless they are given one.
        return name.isEmpty() ? "#" + thread.getId() : name;
    }

    private final class News implements Store.Listener {
        @Override
        public void wake(String name, String id) {
            postTo(name, id, Gate::wake);
        }

        @Override
        public void wakeAll() {
            postToAll(Gate::wake);
        }

        @Override
        public void renewAll() {
            postToAll(Gate::renewNow);
        }

        @Override
        public void revoked(String name, String id, long token, String reason) {
            Engine.this.revoked(name, id, token, reason);
        }
    }
}
