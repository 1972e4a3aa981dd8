package dev.holdfast.engine;

import dev.holdfast.Admin;
import dev.holdfast.DistributedLock;
import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.DistributedSemaphore;
import dev.holdfast.Election;
import dev.holdfast.Holdfast;
import dev.holdfast.Job;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockOptions;
import dev.holdfast.MultiLock;
import dev.holdfast.Mutex;
import dev.holdfast.spi.Probe;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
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
    private final String clientName;
    private final AtomicBoolean stopping = new AtomicBoolean();

    private volatile boolean released;

    Client(Engine engine, Terms terms, String clientName) {
        this.engine = engine;
        this.terms = terms;
        this.clientName = clientName;
    }

    /** Returns the store, for the test controls of those stores that have any. */
    public Store store() {
        return engine.store;
    }

    /** Has this probe, in place of any other, watch the calls that are made from now on. */
    public void attach(Probe probe) {
        engine.probe = probe;
    }

    /** Returns how many names have a waiter, a holder or a release under way in this client. */
    public int busyNames() {
        return engine.busyNames();
    }

    @Override
    public DistributedLock getLock(String name, LockOptions options) {
        return new ThreadLock(acquirer(name, options));
    }

    @Override
    public Mutex getMutex(String name, LockOptions options) {
        return new HandleMutex(acquirer(name, options));
    }

    @Override
    public DistributedLock getFairLock(String name, LockOptions options) {
        return getLock(name, fair(options));
    }

    @Override
    public DistributedReadWriteLock getReadWriteLock(String name, LockOptions options) {
        return new ReadWrite(acquirer(name, options));
    }

    @Override
    public DistributedSemaphore getSemaphore(String name, int size, LockOptions options) {
        return new Permits(acquirer(name, options), size);
    }

    @Override
    public MultiLock getMultiLock(Collection<String> names, LockOptions options) {
        if (Limits.present("The collection of names", names).isEmpty()) {
            throw new IllegalArgumentException("A multi-lock has no names. Give at least one.");
        }
        List<Acquirer> all = names.stream()
                .map(Limits::name)
                .distinct()
                .sorted()
                .map(name -> acquirer(name, options))
                .toList();
        return new AllOf(all);
    }

    @Override
    public Election getElection(String name, LockOptions options) {
        return new Race(acquirer(name, fair(options)));
    }

    @Override
    public Job getJob(String name, LockOptions options) {
        return new OncePerTick(acquirer(name, options));
    }

    @Override
    public Admin admin() {
        return new Administrator(engine);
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
            // The caller may be a shutdown hook, whose return ends the JVM. A listener would wait for itself.
            await(() -> released || engine.callbacks.ownsCurrentThread(), STALL_ROUNDS * STALL_LIMIT);
            return;
        }
        engine.postToAll(gate -> gate.endLease(LeaseLoss.Reason.CLIENT_CLOSED));
        awaitReleases();
        released = true;
        engine.queries.close();
        engine.store.close();
        engine.callbacks.shutDown();
        await(engine.callbacks::haveEnded, CALLBACK_LIMIT);
    }

    @Override
    public String toString() {
        return "Holdfast[" + Text.quote(clientName) + (engine.isClosed() ? ", closed]" : "]");
    }

    private static LockOptions fair(LockOptions options) {
        return Limits.present("The options object", options).withFairness(true);
    }

    private Acquirer acquirer(String name, LockOptions options) {
        return new Acquirer(engine, Limits.name(name), terms.with(Limits.present("The options object", options)));
    }

    private boolean isIdle() {
        return engine.busyNames() == 0 && !engine.board.isShowing();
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

    private static boolean await(BooleanSupplier condition, long limit) {
        return Pause.until(condition, Terms.MILLI, limit);
    }
}
