package dev.holdfast.engine;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockOptions;
import dev.holdfast.Mutex;
import dev.holdfast.spi.Store;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one implementation of {@link Holdfast}: it hands out views of names, and shuts the engine down in order. */
public final class Client implements Holdfast {
    private static final Logger log = LoggerFactory.getLogger(Client.class);

    /** How long closing goes on without any release getting through. */
    private static final long STALL_LIMIT = 1500 * Terms.MILLI;

    private static final int STALL_ROUNDS = 20;
    private static final long CALLBACK_LIMIT = 500 * Terms.MILLI;

    private final Engine engine;
    private final Terms terms;
    private final AtomicBoolean stopping = new AtomicBoolean();

    @SuppressWarnings("ThreadLocalUsage") // Holds are per client: two clients in one thread exclude each other.
    private final ThreadLocal<Holds> holds = ThreadLocal.withInitial(Holds::new);

    Client(Engine engine, Terms terms) {
        this.engine = engine;
        this.terms = terms;
    }

    /** Returns the store, for the test controls of those stores that have any. */
    public Store store() {
        return engine.store;
    }

    /** Returns how many names have a waiter, a holder or a release under way in this client. */
    public int busyNames() {
        return engine.busyNames();
    }

    @Override
    public DistributedLock getLock(String name, LockOptions options) {
        return new ThreadLock(acquirer(name, options), holds);
    }

    @Override
    public Mutex getMutex(String name, LockOptions options) {
        return new HandleMutex(acquirer(name, options));
    }

    @Override
    public void close() {
        close(Duration.ZERO);
    }

    @Override
    public void close(Duration grace) {
        long graceNanos = Limits.span("The grace period", grace).toNanos();
        engine.refuseWaiters();
        await(() -> isIdle() || stopping.get(), graceNanos);
        if (stopping.getAndSet(true)) {
            return;
        }
        engine.postToAll(gate -> gate.endLease(LeaseLoss.Reason.CLIENT_CLOSED));
        awaitReleases();
        engine.queries.close();
        engine.store.close();
        engine.callbacks.shutDown();
        await(engine.callbacks::haveEnded, CALLBACK_LIMIT);
    }

    private Acquirer acquirer(String name, LockOptions options) {
        return new Acquirer(engine, Limits.name(name), terms.with(Limits.present("The options object", options)));
    }

    private boolean isIdle() {
        return engine.busyNames() == 0;
    }

    private void awaitReleases() {
        long before = -1;
        for (int round = 0; round < STALL_ROUNDS && engine.releasesConfirmed.sum() > before; round++) {
            before = engine.releasesConfirmed.sum();
            if (await(this::isIdle, STALL_LIMIT)) {
                return;
            }
        }
        log.warn("Closing without the store's answer on {} lock(s); they lapse by themselves", engine.busyNames());
    }

    /** Waits in real time, even on a test clock, and keeps the interrupt status. */
    private static boolean await(BooleanSupplier condition, long limit) {
        long start = System.nanoTime();
        boolean interrupted = false;
        while (!condition.getAsBoolean() && System.nanoTime() - start < limit) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(Terms.MILLI);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return condition.getAsBoolean();
    }
}
