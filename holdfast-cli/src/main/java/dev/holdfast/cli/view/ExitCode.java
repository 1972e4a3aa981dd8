package dev.holdfast.cli.view;

/** The exit codes, which follow {@code sysexits.h} and the shell where those have one. */
public final class ExitCode {
    public static final int OK = 0;
    /** Nothing was revoked, or a deadlock or a problem was found. */
    public static final int NO = 1;

    public static final int USAGE = 64;
    public static final int UNREACHABLE = 69;
    public static final int INTERNAL = 70;
    public static final int OUTPUT_FAILED = 74;
    public static final int BUSY = 75;
    public static final int REFUSED = 78;
    public static final int LOST = 79;
    public static final int CANNOT_RUN = 126;
    public static final int NOT_FOUND = 127;
    /** The number of the signal is added to this. */
    public static final int SIGNALLED = 128;

    public static final int BROKEN_PIPE = SIGNALLED + 13;

    private ExitCode() {}
}
