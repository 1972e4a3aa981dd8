package dev.holdfast.engine.lease;

import dev.holdfast.LeaseLoss;
import dev.holdfast.engine.support.Callbacks;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls one of the user's listeners once, on a listener thread, however often it is given the news. */
final class LossListener implements AbstractLease.LossReceiver {
    private static final Logger log = LoggerFactory.getLogger(LossListener.class);

    private final Callbacks callbacks;
    private final Consumer<LeaseLoss> listener;
    private @Nullable CompletableFuture<Void> told;
    private boolean called;

    LossListener(Callbacks callbacks, Consumer<LeaseLoss> listener) {
        this.callbacks = callbacks;
        this.listener = listener;
    }

    @Override
    public CompletableFuture<?> pass(LeaseLoss news) {
        CompletableFuture<Void> result;
        synchronized (this) {
            if (told == null) {
                told = new CompletableFuture<>();
            }
            result = told;
        }
        callbacks.runListener(() -> call(news, result));
        return result;
    }

    /** A second call waits here until the first has ended, so that it does not report the holder as told too soon. */
    private void call(LeaseLoss news, CompletableFuture<Void> result) {
        synchronized (result) {
            if (!called) {
                called = true;
                try {
                    listener.accept(news);
                } catch (Throwable e) {
                    log.error("A listener failed on this news: {}", news, e);
                }
            }
        }
        result.complete(null);
    }
}
