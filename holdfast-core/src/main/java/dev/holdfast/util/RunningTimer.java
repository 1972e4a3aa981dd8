package dev.holdfast.util;

import org.jspecify.annotations.Nullable;

/**
 * A time limit that a pause of this process cannot use up, so that the pause is not blamed on the store. It runs in
 * steps, each of which starts only when the one before has been seen to end.
 */
public final class RunningTimer implements Scheduler.Timer {
    private static final long STEP = 250 * Scheduler.MILLI;

    private final Scheduler scheduler;
    private final Runnable task;
    private volatile long left;
    private volatile long stepEnds;
    private volatile Scheduler.@Nullable Timer step;
    private volatile boolean cancelled;

    private RunningTimer(Scheduler scheduler, Runnable task) {
        this.scheduler = scheduler;
        this.task = task;
    }

    /** Runs a task once this process has run for {@code nanos}, or for one step less if it was paused. */
    public static RunningTimer start(Scheduler scheduler, long nanos, Runnable task) {
        RunningTimer timer = new RunningTimer(scheduler, task);
        timer.next(nanos);
        return timer;
    }

    /** Returns the earliest time at which the task will run. */
    public long endsAt() {
        return Math.max(stepEnds, scheduler.now()) + left;
    }

    @Override
    public void cancel() {
        cancelled = true;
        Scheduler.Timer present = step;
        if (present != null) {
            present.cancel();
        }
    }

    private void next(long nanos) {
        if (cancelled) {
            return;
        }
        if (nanos <= 0) {
            task.run();
            return;
        }
        long length = Math.min(nanos, STEP);
        left = nanos - length;
        stepEnds = scheduler.now() + length;
        step = scheduler.at(stepEnds, () -> next(nanos - length));
    }
}
