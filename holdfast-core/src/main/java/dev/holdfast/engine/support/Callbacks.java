package dev.holdfast.engine.support;

import dev.holdfast.util.Scheduler;
import java.util.List;

/**
 * Runs users' code. Loss listeners have threads of their own, so that no other work can delay the news of a loss. So do
 * the steps that a probe watches, which must not wait behind callbacks that may be waiting for them, and the listeners
 * of terms, which may all be waiting for work that needs a future to complete.
 *
 * <p>A task that dies of an error of the JVM is run again, so it must catch what users' code throws. If a method here
 * throws, its task will not run.
 */
public final class Callbacks {
    private final CallbackPool completions;
    private final CallbackPool listeners;
    private final CallbackPool terms;
    private final CallbackPool watched;
    private final List<CallbackPool> pools;

    Callbacks(Scheduler scheduler) {
        completions = new CallbackPool("callback", scheduler);
        listeners = new CallbackPool("listener", scheduler);
        terms = new CallbackPool("listener-term", scheduler);
        watched = new CallbackPool("probe", scheduler);
        pools = List.of(completions, listeners, terms, watched);
    }

    /** Runs a task that may block, such as one that completes a user's future. */
    public void run(Runnable task) {
        completions.execute(task);
    }

    /** Runs a task that calls a loss listener. */
    public void runListener(Runnable task) {
        listeners.execute(task);
    }

    /** Runs a task that tells a leader, or a partition's owner, that its term has begun or is being given up. */
    public void runTermListener(Runnable task) {
        terms.execute(task);
    }

    /** Runs a step of the engine that calls a probe. */
    public void runWatched(Runnable step) {
        watched.execute(step);
    }

    /** Writes to the log on another thread, because a slow appender would hold up every renewal. */
    public void log(Runnable entry) {
        run(() -> {
            try {
                entry.run();
            } catch (VirtualMachineError e) {
                // It may be the appender's own, which no repeat would cure.
            }
        });
    }

    public boolean ownsCurrentThread() {
        return pools.stream().anyMatch(CallbackPool::ownsCurrentThread);
    }

    public void shutDown() {
        pools.forEach(CallbackPool::shutDown);
    }

    public boolean haveEnded() {
        return pools.stream().allMatch(CallbackPool::hasEnded);
    }
}
