package dev.holdfast.engine;

import dev.holdfast.LeaseLoss;
import dev.holdfast.spi.Scheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs users' code. Loss listeners have threads of their own, so that no other work can delay the news of a loss. */
final class Callbacks {
    private static final Logger log = LoggerFactory.getLogger(Callbacks.class);

    private final CallbackPool completions;
    private final CallbackPool listeners;

    Callbacks(Scheduler scheduler) {
        completions = new CallbackPool("callback", scheduler);
        listeners = new CallbackPool("listener", scheduler);
    }

    /** Runs a task that may block: one that completes a user's future, or that logs. */
    void run(Runnable task) {
        completions.execute(task);
    }

    /** Calls the listeners of one lease, each as a task of its own, and completes when all have returned. */
    CompletableFuture<Void> tell(List<Consumer<LeaseLoss>> all, LeaseLoss loss) {
        return CompletableFuture.allOf(
                all.stream().map(listener -> tell(listener, loss)).toArray(CompletableFuture<?>[]::new));
    }

    void shutDown() {
        completions.shutDown();
        listeners.shutDown();
    }

    boolean haveEnded() {
        return completions.hasEnded() && listeners.hasEnded();
    }

    private CompletableFuture<?> tell(Consumer<LeaseLoss> listener, LeaseLoss loss) {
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
}
