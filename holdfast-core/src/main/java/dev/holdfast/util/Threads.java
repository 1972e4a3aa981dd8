package dev.holdfast.util;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes Holdfast's threads: daemons named {@code holdfast-<role>-<n>}, so that they never keep a JVM alive. */
public final class Threads implements ThreadFactory {
    private static final AtomicInteger SERIALS = new AtomicInteger();
    private static final long JOIN_MILLIS = 1000;

    private final String prefix;

    /** Creates a factory for threads that have this role. */
    public Threads(String role) {
        prefix = "holdfast-" + role + "-";
    }

    @Override
    public Thread newThread(Runnable task) {
        Thread thread = new Thread(null, task, prefix + SERIALS.incrementAndGet(), 0, false);
        thread.setDaemon(true);
        return thread;
    }

    /** Tells whether a thread has this factory's role, in whichever client. */
    public boolean hasRole(Thread thread) {
        return thread.getName().startsWith(prefix);
    }

    /** Waits briefly for a thread that has been told to end, and keeps the caller's interrupt status. */
    public static void join(Thread thread) {
        boolean interrupted = Thread.interrupted();
        try {
            if (thread != Thread.currentThread()) {
                thread.join(JOIN_MILLIS);
            }
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
