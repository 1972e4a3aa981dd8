package dev.holdfast.engine;

import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Store;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.function.Consumer;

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
    private final String clientId = newClientId();
    private final AtomicLong serials = new AtomicLong();
    private final Map<String, Gate> gates = new ConcurrentHashMap<>();

    private volatile boolean closed;

    Engine(BiFunction<String, Store.Listener, Store> opener, Claimant.Origin origin, long outageLimit) {
        this.origin = origin;
        this.outageLimit = outageLimit;
        store = opener.apply(clientId, new News());
        scheduler = store.scheduler();
        callbacks = new Callbacks(scheduler);
        queries = new Queries(scheduler);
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

    /** Starts to wait for a lock, for {@code wait} nanoseconds or {@link Scheduler#NEVER}. */
    Waiter startWait(String name, Terms terms, Waiter.Ownership ownership, long wait) {
        long now = scheduler.now();
        Claimant claimant = new Claimant(origin, threadName(), terms.ownerId());
        Waiter waiter = new Waiter(name, terms, claimant, ownership, now, wait == Scheduler.NEVER ? wait : now + wait);
        enqueue(waiter);
        return waiter;
    }

    void enqueue(Waiter waiter) {
        if (closed) {
            waiter.outcome.complete(new Waiter.Failed(Errors.closed(waiter.name)));
            return;
        }
        Gate gate = gates.get(waiter.name);
        Gate joined = gate != null ? gate : gates.computeIfAbsent(waiter.name, name -> new Gate(this, name));
        waiter.gate = joined;
        joined.post(() -> joined.join(waiter));
    }

    /** Ends a wait, unless it already has an outcome. */
    void withdraw(Waiter waiter) {
        if (waiter.outcome.complete(new Waiter.Withdrawn())) {
            Gate gate = waiter.gate;
            if (gate != null) {
                gate.post(() -> gate.leave(waiter));
            }
        }
    }

    void remove(Gate gate) {
        gates.remove(gate.name, gate);
    }

    /** Ends the lease on the grant that has this id, if it is this client's. */
    void revoked(String name, String grantId) {
        postTo(name, gate -> gate.revoked(grantId));
    }

    private void postTo(String name, Consumer<Gate> task) {
        Gate gate = gates.get(name);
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
        public void wake(String name) {
            postTo(name, Gate::wake);
        }

        @Override
        public void wakeAll() {
            postToAll(Gate::wake);
        }

        @Override
        public void revoked(String name, String id) {
            Engine.this.revoked(name, id);
        }
    }
}
