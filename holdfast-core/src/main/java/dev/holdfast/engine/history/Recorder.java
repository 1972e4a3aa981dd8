package dev.holdfast.engine.history;

import dev.holdfast.Hold;
import dev.holdfast.HoldListener;
import dev.holdfast.LockMode;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Polling;
import dev.holdfast.internal.Probe;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Threads;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a client's calls for its history and its listeners. The lock's path only drops each call in an inbox. One thread
 * empties that twenty times a second, and passes the calls on without waiting for the store or for a listener.
 */
public final class Recorder implements Probe, AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Recorder.class);

    private static final long TICK = 50 * Scheduler.MILLI;
    private static final long IDLE_TICK = 1000 * Scheduler.MILLI;
    private static final long FLUSH_LIMIT = 2000 * Scheduler.MILLI;

    private final ClientContext context;
    private final CallInbox inbox = new CallInbox();
    private final Queue<HistoryFormat.Removal> removals = new LinkedBlockingQueue<>(CallInbox.CAPACITY);
    private final AtomicLong removalsDropped = new AtomicLong();
    private final ClockOffset clock;
    private final Listeners listeners = new Listeners();
    private final @Nullable HistoryWriter writer;
    private final Queue<CompletableFuture<Void>> flushes = new ConcurrentLinkedQueue<>();
    private final Thread thread = new Threads("history").newThread(this::run);

    /** Whether the thread has gone to sleep for long, and must be woken. */
    private volatile boolean idle;

    private volatile boolean closed;
    private long nextTick = System.nanoTime();

    /** Creates one that also writes to the store, if there are settings for that. */
    public Recorder(ClientContext context, @Nullable HistorySettings settings) {
        this.context = context;
        clock = new ClockOffset(context.scheduler);
        writer = settings == null ? null : new HistoryWriter(context, settings, clock, this::wake);
    }

    public void start() {
        thread.start();
    }

    /** Adds a listener, unless it has been added. */
    public void add(HoldListener listener) {
        listeners.add(listener);
    }

    @Override
    public Watch waitStarted(String name, LockMode mode) {
        return waitStarted(name, mode, ClientContext.threadName());
    }

    @Override
    public Watch waitStarted(String name, LockMode mode, String caller) {
        return new WatchedCall(this, name, mode, caller, context.scheduler.now());
    }

    @Override
    public void releasedByOwnerId(String name, long token) {
        if (writer == null) {
            return;
        }
        try {
            // A lease with an owner id is never handed on, so its grant has no spare tokens.
            if (!removals.offer(new HistoryFormat.Removal(name, token, 0, context.scheduler.now() / 1000, ""))) {
                removalsDropped.incrementAndGet();
            }
            wakeIfIdle();
        } catch (VirtualMachineError noRoom) {
            // A record is not worth failing a release for.
        }
    }

    /** Sends what has happened so far, and waits briefly for the store to take it. */
    public void flush() {
        if (!thread.isAlive()) {
            return;
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        flushes.add(done);
        wake();
        Polling.until(() -> done.isDone() || !thread.isAlive(), Scheduler.MILLI, FLUSH_LIMIT);
    }

    @Override
    public void close() {
        flush();
        closed = true;
        wake();
        Threads.join(thread);
        listeners.close();
    }

    void changed(WatchedCall call) {
        try {
            inbox.add(call);
            wakeIfIdle();
        } catch (VirtualMachineError noStack) {
            // A record is not worth failing a lock for.
        }
    }

    private void wakeIfIdle() {
        if (idle) {
            idle = false;
            wake();
        }
    }

    private void wake() {
        LockSupport.unpark(thread);
    }

    private void run() {
        Throwable failure = null;
        while (!closed) {
            try {
                if (failure != null) {
                    Throwable last = failure;
                    failure = null;
                    LockSupport.parkNanos(IDLE_TICK);
                    log.warn("Recording the history failed, and goes on. Some records may be missing.", last);
                }
                step();
                Thread.interrupted();
            } catch (Throwable e) {
                failure = e;
            }
        }
        long unsent = writer == null ? 0 : writer.unsent();
        if (unsent > 0) {
            log.warn("Closing with {} record(s) that the store has not confirmed. The history may lack them.", unsent);
        }
    }

    private void step() {
        CompletableFuture<Void> flush = flushes.poll();
        boolean busy = true;
        if (flush != null || System.nanoTime() - nextTick >= 0) {
            busy = hasNews();
            nextTick = System.nanoTime() + TICK;
            tick(flush);
        }
        if (writer != null) {
            writer.send();
            busy |= writer.hasUnwritten();
        }
        if (!flushes.isEmpty()) {
            return;
        }
        if (busy) {
            LockSupport.parkNanos(this, nextTick - System.nanoTime());
            return;
        }
        idle = true;
        if (!hasNews()) {
            LockSupport.parkNanos(this, IDLE_TICK);
        }
        idle = false;
        // The first lease after a quiet time is written as soon as it is old enough, in case its process dies.
        nextTick = System.nanoTime() + (hasNews() ? HistoryWriter.SHORT_HOLD : 0);
    }

    private boolean hasNews() {
        return !inbox.isEmpty() || !removals.isEmpty();
    }

    private void tick(@Nullable CompletableFuture<Void> flush) {
        long now = context.scheduler.now();
        long offset = clock.micros();
        inbox.drain(call -> take(call, now, offset));
        long dropped = inbox.takeDropped();
        listeners.dropped(dropped);
        if (writer != null) {
            for (int left = removals.size(); left > 0; left--) {
                writer.add(removals.remove());
            }
            writer.tick(dropped + removalsDropped.getAndSet(0), flush);
        } else if (flush != null) {
            flush.complete(null);
        }
    }

    private void take(WatchedCall call, long now, long offset) {
        HoldRecord hold = call.describe(context.origin, now);
        Hold.State before = call.seenAs;
        if (hold.state() == before) {
            return;
        }
        call.seenAs = hold.state();
        if (listeners.any()) {
            if (before == null && hold.state() != Hold.State.HELD && hold.state() != Hold.State.NOT_GRANTED) {
                listeners.tell(
                        hold.endedAs(Hold.State.HELD, hold.start(), null, "").later(offset));
            }
            listeners.tell(hold.later(offset));
        }
        if (writer != null) {
            writer.add(call, hold);
        }
    }
}
