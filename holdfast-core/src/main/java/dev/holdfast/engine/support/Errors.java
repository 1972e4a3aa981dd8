package dev.holdfast.engine.support;

import dev.holdfast.ConfigurationException;
import dev.holdfast.HoldfastException;
import dev.holdfast.LockHolder;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.util.Text;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The errors that callers see, each naming the lock and the cause. */
public final class Errors {

    private Errors() {}

    public static HoldfastException storeFailure(String verb, String name, @Nullable Throwable cause) {
        return storeFailure(verb + " lock " + Text.quote(name), cause);
    }

    public static HoldfastException storeFailure(String action, @Nullable Throwable cause) {
        String start = "Could not " + action;
        if (cause instanceof ConfigurationException) {
            return new ConfigurationException(start + ": " + cause.getMessage(), cause);
        }
        if (cause instanceof Error) {
            return new StoreUnavailableException(start + ", because of an error in this JVM: " + cause, cause);
        }
        String why = cause == null ? "it did not answer in time" : String.valueOf(cause.getMessage());
        return new StoreUnavailableException(start + ", because the store is unreachable: " + why, cause);
    }

    public static LockTimeoutException timeout(String name, long waitNanos, @Nullable LockHolder holder) {
        String who = holder == null ? "it is being passed to a waiter that came earlier" : "it is held by " + holder;
        return new LockTimeoutException(
                "Lock " + Text.quote(name) + " is still busy after " + Text.of(Duration.ofNanos(waitNanos)) + ": "
                        + who,
                name,
                holder);
    }

    public static IllegalStateException closed(String name) {
        return new IllegalStateException("Lock " + Text.quote(name) + " cannot be used: its Holdfast client is closed");
    }
}
