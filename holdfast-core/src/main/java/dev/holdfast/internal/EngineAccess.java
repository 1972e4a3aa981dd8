package dev.holdfast.internal;

import dev.holdfast.Admin;
import dev.holdfast.Contention;
import dev.holdfast.DistributedLock;
import dev.holdfast.HoldListener;
import dev.holdfast.Job;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.MultiLock;
import dev.holdfast.Once;
import dev.holdfast.spi.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The one way in which Holdfast's other modules reach into the engine. Every client implements it. */
public interface EngineAccess {
    /** Has this probe, in place of any other, watch the calls that are made from now on. */
    void attach(Probe probe);

    /** Has this listener, beside any others, hear of the calls that are made from now on. */
    void addHoldListener(HoldListener listener);

    /** Starts to rank this client's own waits, unless it has started, and returns the ranking. */
    OwnWaits rankOwnWaits();

    /** Has this listener, in place of any other, hear of each lease that a blocking call takes from now on. */
    void onTaken(TakenListener listener);

    /** Returns how many names have a waiter, a holder or a release under way, apart from elections, which never end. */
    int namesInUse();

    /** Returns the store's URI, without credentials and with no parameters but those that choose among its locks. */
    String storeAddress();

    /** Returns the store, if the client is connected. */
    Optional<Store> connectedStore();

    /** Ends the waits and leases as closing does, and closes every connection. Calls fail until {@link #reconnect}. */
    void disconnect();

    /** Connects again after {@link #disconnect}. While the store is unreachable, it goes on in the background. */
    void reconnect();

    /** The waits of one client in its last hour. */
    interface OwnWaits {
        /** Like {@link Admin#contention}, to the whole minute. It leaves out grants that took under a millisecond. */
        List<Contention> top(String pattern, Duration period, int limit);
    }

    /** Hears of a lease on the thread that has just taken it. It may block, and must not throw. */
    interface TakenListener {
        /** {@code abandoned} tells, on the same thread, whether the application has released the lease or given it up. */
        void taken(List<LeasePart> parts, BooleanSupplier abandoned);
    }

    /** What every {@link DistributedLock} of the engine offers besides. */
    interface ForLock {
        /** Like a timed {@code tryLock}, but a busy lock is a {@link LockTimeoutException}, which tells who holds it. */
        void lockWithin(Duration wait) throws InterruptedException;

        /** Takes the lock once more if this thread has it, and tells whether it did. It throws if that hold was lost. */
        boolean reenter();

        /** Returns the multi-lock of this lock and the others, unless their clients differ or a name is repeated. */
        Optional<ForMultiLock> togetherWith(List<ForLock> others);
    }

    /**
     * A {@link MultiLock} in which each name has its own mode and options. Each also gets a lease of its own, in the order
     * of the names, which lasts until it is released even if another is lost.
     */
    interface ForMultiLock {
        /** Takes the names as this thread's locks. It must not hold them yet. */
        List<Part> lock(Duration wait) throws InterruptedException;

        /** Takes the names as handles. */
        List<Part> acquire(Duration wait) throws InterruptedException;

        /** Like {@link #acquire}, without blocking. Cancelling the future leaves nothing held. */
        CompletableFuture<List<Part>> acquireAsync(Duration wait);

        /** The lease on one name. A thread's ends by {@code unlock}, and a handle by closing it. */
        record Part(Lease lease, @Nullable Runnable unlock) {}
    }

    /** What every {@link Job} of the engine offers besides. */
    interface ForJob {
        /** Starts a run as the untimed forms do. */
        Start start(Instant tick) throws InterruptedException;

        /** Records, in the background, that a failed tick has succeeded at a further attempt. */
        void recordLateSuccess(Instant tick);
    }

    /** What every {@link Once} of the engine offers besides. */
    interface ForOnce {
        /** Starts a run as the timed forms do. */
        Start start(Duration wait) throws InterruptedException;
    }

    /** How a call to start a run ended. With a run, the outcome is {@code RAN} and the task is owed. */
    record Start(Job.Outcome outcome, @Nullable Run run) {}

    /** A run whose caller does the task, then says how it ended, and then closes the lease. */
    interface Run {
        Lease lease();

        void taskEnded(boolean succeeded);
    }
}
