package dev.holdfast.jdbc.store;

import dev.holdfast.util.Threads;
import java.sql.SQLException;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that takes one step after another until it is closed, and that no error ends. */
final class Worker implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Worker.class);
    private static final long AFTER_FAILURE_NANOS = 20_000_000;

    private final Thread thread;
    private final Step step;
    private final Runnable atEnd;
    private volatile boolean closed;

    Worker(String role, Step step) {
        this(role, step, () -> {});
    }

    /** {@code atEnd} runs on the thread, after its last step. */
    Worker(String role, Step step, Runnable atEnd) {
        this.step = step;
        this.atEnd = atEnd;
        thread = new Threads("jdbc-" + role).newThread(this::run);
    }

    void start() {
        thread.start();
    }

    /** Ends the present pause, or the next. */
    void wake() {
        LockSupport.unpark(thread);
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        closed = true;
        wake();
        Threads.join(thread);
    }

    private void run() {
        Throwable failure = null;
        while (!closed) {
            try {
                if (failure != null) {
                    Throwable last = failure;
                    failure = null;
                    LockSupport.parkNanos(AFTER_FAILURE_NANOS);
                    log.debug("A step of the SQL store failed, and it carries on", last);
                }
                LockSupport.parkNanos(step.run());
            } catch (Throwable e) {
                failure = e;
            }
        }
        atEnd.run();
    }

    /** Does some work, and returns how many nanoseconds to pause. */
    interface Step {
        long run() throws SQLException;
    }
}
