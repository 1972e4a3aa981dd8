package dev.holdfast.spi;

import org.jspecify.annotations.Nullable;

/** The store is known to be out of reach, and the operation never left: there is nothing to undo. */
public final class NotSentException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Creates one with the underlying error, if there is one. */
    public NotSentException(@Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
