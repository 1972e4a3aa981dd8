package dev.holdfast.engine.client;

import dev.holdfast.Admin;
import dev.holdfast.DistributedLock;
import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.DistributedSemaphore;
import dev.holdfast.Election;
import dev.holdfast.HoldListener;
import dev.holdfast.Holdfast;
import dev.holdfast.Job;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockOptions;
import dev.holdfast.MultiLock;
import dev.holdfast.Mutex;
import dev.holdfast.Once;
import dev.holdfast.Partitions;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.LocalLocks;
import dev.holdfast.engine.admin.Administrator;
import dev.holdfast.engine.admin.Glob;
import dev.holdfast.engine.deadlock.WaitReporter;
import dev.holdfast.engine.history.HistoryReader;
import dev.holdfast.engine.history.RecentWaits;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.engine.locks.MultiLockView;
import dev.holdfast.engine.locks.MutexView;
import dev.holdfast.engine.locks.ReadWriteLockView;
import dev.holdfast.engine.locks.SemaphoreView;
import dev.holdfast.engine.locks.ThreadLock;
import dev.holdfast.engine.partitions.PartitionsView;
import dev.holdfast.engine.recipes.ElectionView;
import dev.holdfast.engine.recipes.JobView;
import dev.holdfast.engine.recipes.OnceView;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Polling;
import dev.holdfast.engine.support.RequestIds;
import dev.holdfast.engine.support.StoreLink;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.internal.Probe;
import dev.holdfast.spi.Store;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one implementation of {@link Holdfast}: it hands out views of names, and shuts the engine down in order. */
public final class Client implements Holdfast, EngineAccess {
    private static final Logger log = LoggerFactory.getLogger(Client.class);

    /** How long closing goes on without any release getting through. */
    private static final long STALL_LIMIT = 1500 * Scheduler.MILLI;

    private static final int STALL_ROUNDS = 20;
    private static final long CALLBACK_LIMIT = 500 * Scheduler.MILLI;

    private final ClientContext context;
    private final WaitReporter longWaits;
    private final LocalLocks locks;
    private final StoreConnector connector;
    private final ClientProbes probes;
    private final LeaseSettings settings;
    private final String clientName;
    private final AtomicBoolean stopping = new AtomicBoolean();
    private volatile boolean released;

    Client(
            LocalLocks locks,
            WaitReporter longWaits,
            StoreConnector connector,
            ClientProbes probes,
            LeaseSettings settings,
            String clientName) {
        this.context = locks.context;
        this.locks = locks;
        this.longWaits = longWaits;
        this.connector = connector;
        this.probes = probes;
        this.settings = settings;
        this.clientName = clientName;
    }

    /** Returns the store as the engine sees it, for tests. */
    public StoreLink store() {
        return context.store;
    }

    /** Returns how many names have a waiter, a holder or a release under way in this client, for tests. */
    public int busyNames() {
        return locks.size();
    }

    @Override
    public DistributedLock getLock(String name, LockOptions options) {
        return new ThreadLock(acquirer(name, options));
    }

    @Override
    public Mutex getMutex(String name, LockOptions options) {
        return new MutexView(acquirer(name, options));
    }

    @Override
    public DistributedLock getFairLock(String name, LockOptions options) {
        return getLock(name, fair(options));
    }

    @Override
    public DistributedReadWriteLock getReadWriteLock(String name, LockOptions options) {
        return new ReadWriteLockView(acquirer(name, options));
    }

    @Override
    public DistributedSemaphore getSemaphore(String name, int size, LockOptions options) {
        return new SemaphoreView(acquirer(name, options), size);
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
        return new MultiLockView(all);
    }

    @Override
    public Election getElection(String name, LockOptions options) {
        return new ElectionView(acquirer(name, fair(options)));
    }

    @Override
    public Partitions getPartitions(String name, int count, LockOptions options) {
        return new PartitionsView(acquirer(name, fair(options)), count);
    }

    @Override
    public Once getOnce(String name, LockOptions options) {
        return new OnceView(acquirer(name, options));
    }

    @Override
    public Job getJob(String name, LockOptions options) {
        return new JobView(acquirer(name, options));
    }

    @Override
    public Admin admin() {
        return new Administrator(
                context, new HistoryReader(context, probes::flush), name -> acquirer(name, LockOptions.defaults()));
    }

    @Override
    public void close() {
        close(Duration.ZERO);
    }

    @Override
    public void close(Duration grace) {
        long graceNanos = Limits.span("The grace period", grace).toNanos();
        synchronized (this) {
            context.state = ClientContext.State.CLOSED;
        }
        locks.failWaiters();
        await(() -> isIdle() || stopping.get(), graceNanos);
        if (stopping.getAndSet(true)) {
            // The caller may be a shutdown hook, whose return ends the JVM. A listener would wait for itself.
            await(() -> released || context.callbacks.ownsCurrentThread(), STALL_ROUNDS * STALL_LIMIT);
            return;
        }
        endLeases();
        probes.close();
        released = true;
        context.queries.close();
        connector.disconnect("the client is closed");
        context.clock.stop().run();
        context.callbacks.shutDown();
        await(context.callbacks::haveEnded, CALLBACK_LIMIT);
    }

    @Override
    public void attach(Probe probe) {
        probes.attach(probe);
    }

    @Override
    public void addHoldListener(HoldListener listener) {
        probes.recorder(null).add(listener);
    }

    @Override
    public OwnWaits rankOwnWaits() {
        RecentWaits waits = probes.recentWaits();
        return (pattern, period, limit) -> waits.top(Glob.orName(pattern), period, limit);
    }

    @Override
    public void onTaken(TakenListener listener) {
        context.takenListener = listener;
    }

    @Override
    public int namesInUse() {
        return locks.sizeWithoutElections();
    }

    @Override
    public String storeAddress() {
        return context.storeAddress;
    }

    @Override
    public Optional<Store> connectedStore() {
        return context.store.connected();
    }

    @Override
    public synchronized void disconnect() {
        if (context.state == ClientContext.State.OPEN) {
            context.state = ClientContext.State.STOPPED;
            locks.failWaiters();
            endLeases();
            probes.flush();
            connector.disconnect("the client is stopped");
        }
    }

    @Override
    public synchronized void reconnect() {
        if (context.state == ClientContext.State.STOPPED) {
            // Two processes may be restored from a snapshot of the stopped client.
            context.ids = new RequestIds();
            connector.connectLazily();
            context.state = ClientContext.State.OPEN;
        }
    }

    @Override
    public String toString() {
        return "Holdfast[" + Text.quote(clientName) + (context.isClosed() ? ", closed]" : "]");
    }

    private static LockOptions fair(LockOptions options) {
        return Limits.present("The options object", options).withFairness(true);
    }

    private Acquirer acquirer(String name, LockOptions options) {
        return new Acquirer(locks, Limits.name(name), settings.with(Limits.present("The options object", options)));
    }

    private boolean isIdle() {
        return locks.size() == 0 && !longWaits.isShowing();
    }

    /** Tells the holders, and waits for the releases for as long as they make progress. */
    private void endLeases() {
        locks.endLeases(LeaseLoss.Reason.CLIENT_CLOSED);
        long before = -1;
        for (int round = 0; round < STALL_ROUNDS && locks.releasesConfirmed.sum() > before; round++) {
            before = locks.releasesConfirmed.sum();
            if (await(this::isIdle, STALL_LIMIT)) {
                return;
            }
        }
        log.warn("Closing without the store's answer on {} lock(s); they lapse by themselves", locks.size());
    }

    private static boolean await(BooleanSupplier condition, long limit) {
        return Polling.until(condition, Scheduler.MILLI, limit);
    }
}
