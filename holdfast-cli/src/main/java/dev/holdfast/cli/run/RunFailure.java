package dev.holdfast.cli.run;

import org.jspecify.annotations.Nullable;

/** The command did not end with 0. There is a message only if the cause is not the command's own. */
public final class RunFailure extends Exception {
    private static final long serialVersionUID = 1;

    private final int exitCode;

    RunFailure(int exitCode, @Nullable String message) {
        super(message);
        this.exitCode = exitCode;
    }

    /** Returns what the wrapper exits with. */
    public int exitCode() {
        return exitCode;
    }
}
