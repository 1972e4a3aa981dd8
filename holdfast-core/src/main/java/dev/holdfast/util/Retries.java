package dev.holdfast.util;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The steps that died of a {@link VirtualMachineError}, such as a full heap or stack. The timer thread runs each again
 * until it gets through, so every step must be safe to repeat. Queueing one takes no memory.
 */
public final class Retries {
    private static final Logger log = LoggerFactory.getLogger(Retries.class);
    private static final long LOG_GAP = 10_000 * Scheduler.MILLI;

    /** Ends the queue, so that a step is in it exactly if it has a next one. */
    private static final Step END = new Step() {
        @Override
        protected void retry() {}
    };

    /**
     * The newest step, guarded by this object's monitor. It is public for the few places that may have no stack left to
     * call {@link #add}, and so do the same by hand.
     */
    public Step first = END;

    /** The latest error, for the log. */
    public volatile @Nullable Throwable cause;

    volatile @Nullable Thread worker;

    private long loggedAt = -LOG_GAP;

    /** Queues a step, unless it is queued. */
    public void add(Step step, @Nullable Throwable why) {
        cause = why;
        synchronized (this) {
            if (step.nextRetry == null) {
                step.nextRetry = first;
                first = step;
            }
        }
        try {
            wakeWorker();
        } catch (VirtualMachineError e) {
            cause = e;
        }
    }

    /** Only saves time: the timer thread looks four times a second anyway. */
    void wakeWorker() {
        LockSupport.unpark(worker);
    }

    /** Returns a step that runs this action, to be made before the work that it would undo or finish. */
    public static Step step(Runnable action) {
        return new Step() {
            @Override
            protected void retry() {
                action.run();
            }
        };
    }

    /**
     * Runs an action with a stage's value or unwrapped failure. Unlike the stage's own methods, it does not let an error
     * of the JVM vanish. If it throws, the action will not run.
     */
    public <T extends @Nullable Object> void whenDone(
            CompletionStage<T> stage, BiConsumer<T, @Nullable Throwable> action) {
        new Continuation<>(stage, action).retry();
    }

    /** Runs an action when a stage has ended, well or not. */
    public void whenDone(CompletionStage<?> stage, Runnable action) {
        whenDone(stage, (value, failure) -> action.run());
    }

    @SuppressWarnings("ReferenceEquality")
    public synchronized boolean isEmpty() {
        return first == END;
    }

    /** Runs each queued step once. Only one thread may call it at a time. */
    @SuppressWarnings("ReferenceEquality")
    void runAll(long now) {
        Step rest;
        synchronized (this) {
            rest = first;
            first = END;
        }
        while (rest != END && rest != null) {
            Step step = rest;
            synchronized (this) {
                rest = step.nextRetry;
                step.nextRetry = null;
            }
            try {
                step.retry();
            } catch (VirtualMachineError e) {
                add(step, e);
            } catch (Throwable e) {
                cause = e;
            }
        }
        Throwable latest = cause;
        if (latest != null && now - loggedAt >= LOG_GAP) {
            loggedAt = now;
            cause = null;
            try {
                log.error("A task of the lock engine failed, and its work is being repeated", latest);
            } catch (VirtualMachineError e) {
                cause = latest;
            }
        }
    }

    /** Work that can be queued. */
    public abstract static class Step {
        /** Guarded by the monitor of the {@link Retries}. */
        protected @Nullable Step nextRetry;

        /** Does whatever is still undone. It runs on the timer thread, and must not block. */
        protected abstract void retry();
    }

    private final class Continuation<T extends @Nullable Object> extends Step
            implements BiFunction<T, @Nullable Throwable, @Nullable Void> {
        private final CompletionStage<T> stage;
        private final BiConsumer<T, @Nullable Throwable> action;
        private volatile boolean applied;

        Continuation(CompletionStage<T> stage, BiConsumer<T, @Nullable Throwable> action) {
            this.stage = stage;
            this.action = action;
        }

        @Override
        protected void retry() {
            var unused = stage.handle(this);
            try {
                // The stack may run out before apply() can catch anything, and a future calls each dependent only once.
                if (!applied) {
                    CompletionStage<@Nullable Void> spare = stage.handle(this);
                    if (spare.getClass() == CompletableFuture.class
                            && spare.toCompletableFuture().isCompletedExceptionally()) {
                        add(this, cause);
                    }
                }
            } catch (VirtualMachineError e) {
                add(this, e);
            }
        }

        @Override
        public @Nullable Void apply(T value, @Nullable Throwable failure) {
            synchronized (this) {
                if (applied) {
                    return null;
                }
                applied = true;
            }
            try {
                action.accept(value, failure == null ? null : Futures.unwrap(failure));
            } catch (VirtualMachineError e) {
                applied = false;
                add(this, e);
            } catch (Throwable e) {
                log.error("A task of the lock engine failed", e);
            }
            return null;
        }
    }
}
