package dev.holdfast;

import org.jspecify.annotations.Nullable;

/** The store could not be reached or could not serve. It says nothing of whether the lock is busy. */
public final class StoreUnavailableException extends HoldfastException {
    private static final long serialVersionUID = 1L;

    /** Creates one that has no underlying error. */
    public StoreUnavailableException(String message) {
        super(message, null);
    }

    /** Creates one with the underlying error, if there is one. */
    public StoreUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
