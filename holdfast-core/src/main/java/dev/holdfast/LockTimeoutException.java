package dev.holdfast;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The wait ended, and the lock was still busy. */
public final class LockTimeoutException extends HoldfastException {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final transient @Nullable LockHolder holder;

    /** Creates one for the lock of this name. */
    public LockTimeoutException(String message, String name, @Nullable LockHolder holder) {
        super(message, null);
        this.name = name;
        this.holder = holder;
    }

    /** Returns the name of the lock. */
    public String name() {
        return name;
    }

    /**
     * Returns who held the lock, or empty if that is not known, as when it was on its way to a waiter that came earlier.
     * The holder is not serialized.
     */
    public Optional<LockHolder> holder() {
        return Optional.ofNullable(holder);
    }
}
