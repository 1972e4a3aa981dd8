package dev.holdfast.engine.support;

import dev.holdfast.LeaseLoss;
import dev.holdfast.util.Scheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs users' code. Loss listeners have threads of their own, so that no other work can delay the news of a loss. So do
 * the steps that a probe watches, which must not wait behind callbacks that may be waiting for them.
 */
public final class Callbacks {
    private static final Logger log = LoggerFactory.getLogger(Callbacks.class);

    private final CallbackPool completions;
    private final CallbackPool listeners;
    private final CallbackPool watched;
    private final List<CallbackPool> pools;

    Callbacks(Scheduler scheduler) {
        completions = new CallbackPool("callback", scheduler);
        listeners = new CallbackPool("listener", scheduler);
        watched = new CallbackPool("probe", scheduler);
        pools = List.of(completions, listeners, watched);
    }

    /** Runs a task that may block: one that completes a user's future, or that logs. */
    public void run(Runnable task) {
        completions.execute(task);
    }

    /** Runs a step of the engine that calls a probe. */
    public void runWatched(Runnable step) {
        watched.execute(step);
    }

    /** Calls a listener, and completes when it has returned. */
    public CompletableFuture<Void> tell(Consumer<LeaseLoss> listener, LeaseLoss loss) {
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        listener.accept(loss);
                    } catch (Throwable e) {
                        log.error("A listener failed on this news: {}", loss, e);
                    }
                },
                listeners::execute);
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
