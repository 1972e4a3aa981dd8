package dev.holdfast;

import org.jspecify.annotations.Nullable;

/** The parent of Holdfast's own errors, except {@link LeaseLostException}. No message shows a password. */
public abstract class HoldfastException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    HoldfastException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
