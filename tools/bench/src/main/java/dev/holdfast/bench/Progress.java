package dev.holdfast.bench;

import java.io.PrintStream;
import java.util.Locale;

/** Prints a line for each thing done, with the time spent and the time left. */
final class Progress {
    /** Keeps the first few steps from swinging the estimate. */
    private static final double DAMPING_SECONDS = 60;

    private final long start = System.nanoTime();
    private final PrintStream out;
    private final double plannedSeconds;
    private double doneSeconds;
    private double spentOnDone;

    Progress(PrintStream out, double plannedSeconds) {
        this.out = out;
        this.plannedSeconds = plannedSeconds;
    }

    /** Notes the end of a step that was planned to take this long. */
    void advance(double seconds) {
        doneSeconds += seconds;
        spentOnDone = spent();
    }

    void say(String text) {
        double pace = (spentOnDone + DAMPING_SECONDS) / (doneSeconds + DAMPING_SECONDS);
        double left = (plannedSeconds - doneSeconds) * pace - (spent() - spentOnDone);
        out.println("[" + clock(spent()) + ", " + clock(Math.max(0, left)) + " left] " + text);
    }

    private double spent() {
        return (System.nanoTime() - start) / 1e9;
    }

    private static String clock(double seconds) {
        long whole = Math.round(seconds);
        return String.format(Locale.ROOT, "%2d:%02d", whole / 60, whole % 60);
    }
}
