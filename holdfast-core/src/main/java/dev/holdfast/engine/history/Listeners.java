package dev.holdfast.engine.history;

import dev.holdfast.Hold;
import dev.holdfast.HoldListener;
import dev.holdfast.engine.support.Polling;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Threads;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls the application's listeners on a thread of their own, with a bounded queue before it. */
final class Listeners {
    private static final Logger log = LoggerFactory.getLogger(HoldListener.class);

    private static final long CLOSE_LIMIT = 2000 * Scheduler.MILLI;

    private final CopyOnWriteArrayList<HoldListener> all = new CopyOnWriteArrayList<>();
    private final Threads factory = new Threads("hold-listener");
    private final ThreadPoolExecutor thread;
    private final AtomicLong missed = new AtomicLong();
    private final OnceAMinute drops = new OnceAMinute();
    private final OnceAMinute failures = new OnceAMinute();

    Listeners() {
        thread = new ThreadPoolExecutor(
                1,
                1,
                30,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(CallInbox.CAPACITY),
                factory,
                (event, full) -> missed.incrementAndGet());
        thread.allowCoreThreadTimeOut(true);
    }

    void add(HoldListener listener) {
        all.addIfAbsent(listener);
    }

    boolean any() {
        return !all.isEmpty();
    }

    void tell(Hold hold) {
        thread.execute(() -> {
            long count = missed.getAndSet(0);
            if (count > 0) {
                callAll(listener -> listener.onDropped(count));
            }
            callAll(listener -> listener.onHold(hold));
        });
    }

    /** Adds events that never got here to those that found the queue full. The log must not wait for a listener. */
    void dropped(long count) {
        if (any() && missed.addAndGet(count) > 0 && drops.isDue()) {
            log.warn("A HoldListener is too slow, and events are being dropped. It will be told how many.");
        }
    }

    /** Gives the listeners a moment for what is queued. */
    void close() {
        thread.shutdown();
        if (!factory.hasRole(Thread.currentThread())
                && !Polling.until(thread::isTerminated, Scheduler.MILLI, CLOSE_LIMIT)) {
            log.warn(
                    "Closing without telling a slow HoldListener of {} event(s)",
                    thread.shutdownNow().size());
        }
    }

    private void callAll(Consumer<HoldListener> call) {
        for (HoldListener listener : all) {
            try {
                call.accept(listener);
            } catch (Throwable e) {
                if (failures.isDue()) {
                    log.warn("A HoldListener failed. Further failures are logged once a minute.", e);
                }
            }
        }
    }
}
