package dev.holdfast;

import org.jspecify.annotations.Nullable;

/** A setting is wrong, or the store refuses this client. Trying again will not help. */
public final class ConfigurationException extends HoldfastException {
    private static final long serialVersionUID = 1L;

    /** Creates one that has no underlying error. */
    public ConfigurationException(String message) {
        super(message, null);
    }

    /** Creates one with the underlying error, if there is one. */
    public ConfigurationException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
