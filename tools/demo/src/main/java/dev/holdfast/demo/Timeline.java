package dev.holdfast.demo;

import java.io.PrintStream;
import java.util.Locale;

/** Prints the events of one scene, timed from the first. */
final class Timeline {
    private final PrintStream out;
    private boolean started;
    private long startNanos;

    Timeline(PrintStream out) {
        this.out = out;
    }

    synchronized void event(String who, String what) {
        if (!started) {
            started = true;
            startNanos = System.nanoTime();
        }
        out.println(
                String.format(Locale.ROOT, "  %5.1f s  %-9s %s", (System.nanoTime() - startNanos) / 1e9, who, what));
    }

    synchronized void verdict(String mark, String what) {
        out.println(String.format(Locale.ROOT, "  %7s  %s", mark, what));
    }
}
