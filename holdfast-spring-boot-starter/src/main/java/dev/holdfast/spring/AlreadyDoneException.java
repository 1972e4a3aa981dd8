package dev.holdfast.spring;

import dev.holdfast.util.Text;

/** An {@link Idempotent} method has not run, because it has succeeded before with the same key. */
public final class AlreadyDoneException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String name;

    /** Creates one for this key. */
    public AlreadyDoneException(String name) {
        super(Text.quote(name) + " is already done, and the duplicate has not run");
        this.name = name;
    }

    /** Returns the key, as {@code Holdfast.getOnce} takes it. */
    public String name() {
        return name;
    }
}
