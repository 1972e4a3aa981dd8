package dev.holdfast.engine;

import dev.holdfast.ConfigurationException;
import dev.holdfast.HoldfastException;
import dev.holdfast.LockHolder;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The errors that callers see, each naming the lock and the cause. */
final class Errors {

    private Errors() {}

    static HoldfastException storeFailure(String verb, String name, @Nullable Throwable cause) {
        return storeFailure(verb + " lock " + Text.quote(name), cause);
    }

    static HoldfastException storeFailure(String action, @Nullable Throwable cause) {
        String start = "Could not " + action;
        if (cause instanceof ConfigurationException) {
            return new ConfigurationException(start + ": " + cause.getMessage(), cause);
        }
        String why = cause == null ? "it did not answer in time" : String.valueOf(cause.getMessage());
        return new StoreUnavailableException(start + ", because the store is unreachable: " + why, cause);
    }

    static LockTimeoutException timeout(String name, long waitNanos, @Nullable LockHolder holder) {
        String who = holder == null ? "it is being passed to a waiter that came earlier" : "it is held by " + holder;
        return new LockTimeoutException(
                "Lock " + Text.quote(name) + " is still busy after " + Text.of(Duration.ofNanos(waitNanos)) + ": "
                        + who,
                name,
                holder);
    }

    static IllegalStateException closed(String name) {
        return new IllegalStateException("Lock " + Text.quote(name) + " cannot be used: its Holdfast client is closed");
    }

    static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }
}
