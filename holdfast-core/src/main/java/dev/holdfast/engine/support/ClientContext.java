package dev.holdfast.engine.support;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.internal.ClientClock;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.internal.Probe;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.InspectableStore;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.util.Retries;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What all locks of one client share: the store, the clock, the callback threads, and who the client is. */
public final class ClientContext {
    /** How long a call that owes its caller an answer waits for the store. It keeps timed calls within one second. */
    public static final long ANSWER_WAIT = 750 * Scheduler.MILLI;

    /** How long the listeners of a lost lease can keep its lock from being released. */
    public static final long LISTENER_WAIT = 500 * Scheduler.MILLI;

    public final StoreLink store = new StoreLink();

    public final Spinner spinner = new Spinner();
    public final RoundTrip roundTrip = new RoundTrip();
    public final ClientClock clock;
    public final Scheduler scheduler;
    public final Retries retries;
    public final PendingCalls pendingCalls;
    public final Callbacks callbacks;
    public final StoreQueries queries;
    public final long outageLimit;
    public volatile RequestIds ids = new RequestIds();
    public volatile @Nullable Probe probe;
    public volatile EngineAccess.@Nullable TakenListener takenListener;
    public volatile String storeAddress = "";
    public volatile State state = State.OPEN;
    public final Claimant.Origin origin;

    public ClientContext(ClientClock clock, Claimant.Origin origin, long outageLimit, int maxPendingCalls) {
        this.clock = clock;
        this.origin = origin;
        this.outageLimit = outageLimit;
        scheduler = clock.scheduler();
        retries = scheduler.retries();
        pendingCalls = new PendingCalls(maxPendingCalls);
        callbacks = new Callbacks(scheduler);
        queries = new StoreQueries(scheduler, pendingCalls);
    }

    public Instant wallTimeOf(long time) {
        return Instant.ofEpochMilli(System.currentTimeMillis() - (scheduler.now() - time) / Scheduler.MILLI);
    }

    /** Blocks for {@link InspectableStore#inspect}. */
    public Occupancy inspect(String name, int holders, int places) {
        return queries.ask("inspect", name, attempt -> store.inspect(name, holders, places));
    }

    /** Describes the calling thread. */
    public Claimant claimant(@Nullable String ownerId) {
        return new Claimant(origin, threadName(), ownerId);
    }

    /** Returns what the store's records call the calling thread. */
    public static String threadName() {
        Thread thread = Thread.currentThread();
        // Virtual threads have no name unless they are given one.
        return thread.getName().isEmpty() ? "#" + thread.getId() : thread.getName();
    }

    public boolean isClosed() {
        return state == State.CLOSED;
    }

    public boolean refusesCalls() {
        return state != State.OPEN;
    }

    /** Returns the error for a call that the client {@linkplain #refusesCalls refuses}. */
    public RuntimeException refusal(String name) {
        return isClosed()
                ? Errors.closed(name)
                : new StoreUnavailableException("Could not take lock " + Text.quote(name) + ": the client is stopped");
    }

    /** Whether a client takes calls. */
    public enum State {
        OPEN,
        /** Disconnected until further notice. */
        STOPPED,
        CLOSED
    }
}
