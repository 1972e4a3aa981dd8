package dev.holdfast.jdbc.sql;

import dev.holdfast.util.Text;
import dev.holdfast.util.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The few connections that Holdfast keeps, so that it can work while the application has exhausted its pool. A caller
 * that finds them busy takes whichever comes first: one that is handed back, or a new one. New ones are opened in the
 * background, where they can neither hang a caller nor join its transaction, and go back when nobody waits.
 */
public final class Connections implements AutoCloseable {
    private static final int MOST_EXTRA = 7;

    private final Source source;
    private final int kept;
    private final Duration timeout;
    private final ExecutorService background = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), new Threads("jdbc-connector"));
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();

    // Guarded by the lock.
    private final Deque<ReservedConnection> idle = new ConcurrentLinkedDeque<>();
    private int open;
    private int opening;
    private int waiting;
    private @Nullable Throwable lastFailure;
    private long failures;
    private boolean closed;

    /** Takes {@code kept} connections. {@code timeout} limits each wait for a connection or for the server. */
    public Connections(Source source, int kept, Duration timeout) throws SQLException {
        this.source = source;
        this.kept = kept;
        this.timeout = timeout;
        List<ReservedConnection> first = new ArrayList<>();
        boolean complete = false;
        try {
            while (first.size() < kept) {
                first.add(take());
            }
            complete = true;
        } finally {
            first.forEach(this::handBack);
            if (!complete) {
                close();
            }
        }
    }

    /** Runs work on a connection. After a failure of any other kind than a conflict or a lock wait, that one is left. */
    public <T extends @Nullable Object> T use(Work<T> work) throws SQLException {
        ReservedConnection connection = take();
        boolean sound = false;
        try {
            T result = work.run(connection);
            sound = true;
            return result;
        } catch (SQLException e) {
            sound = Sql.isConflict(e) || Sql.isLockWait(e) || Sql.isMisconfiguration(e);
            throw e;
        } finally {
            if (sound) {
                handBack(connection);
            } else {
                discard(connection);
            }
        }
    }

    /** Gives the idle connections back, and the others as their work ends. */
    @Override
    public void close() {
        lock.lock();
        try {
            closed = true;
            changed.signalAll();
        } finally {
            lock.unlock();
        }
        for (ReservedConnection next; (next = idle.poll()) != null; ) {
            next.giveBack();
        }
        background.shutdown();
    }

    private ReservedConnection take() throws SQLException {
        boolean interrupted = false;
        long deadline = System.nanoTime() + timeout.toNanos();
        lock.lock();
        waiting++;
        try {
            long failuresBefore = failures;
            boolean asked = false;
            for (ReservedConnection next; ; ) {
                long left = deadline - System.nanoTime();
                if (closed) {
                    throw new NoConnection("Holdfast has closed its connections", null, null);
                } else if ((next = idle.poll()) != null) {
                    return next;
                } else if (left <= 0 || (failures != failuresBefore && open < kept)) {
                    throw noConnection(failures != failuresBefore ? lastFailure : null);
                } else if (!asked && open + opening < kept + MOST_EXTRA) {
                    // One for each caller, because one that is already being opened may hang.
                    background.execute(this::openOne);
                    opening++;
                    asked = true;
                }
                try {
                    var unused = changed.awaitNanos(left);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            waiting--;
            lock.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private SQLException noConnection(@Nullable Throwable failure) {
        if (failure instanceof SQLException refusal) {
            return new NoConnection(refusal.getMessage(), refusal.getSQLState(), refusal);
        } else if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        return new NoConnection("no connection came within " + Text.of(timeout), null, failure);
    }

    private void openOne() {
        ReservedConnection fresh = null;
        Throwable failure = null;
        try {
            fresh = reserve(source.open());
        } catch (Throwable e) {
            failure = e;
        }
        lock.lock();
        try {
            opening--;
            if (fresh == null) {
                lastFailure = failure;
                failures++;
                changed.signalAll();
                return;
            }
            open++;
        } finally {
            lock.unlock();
        }
        handBack(fresh);
    }

    private ReservedConnection reserve(Connection connection) throws SQLException {
        try {
            return new ReservedConnection(connection, timeout);
        } catch (SQLException | RuntimeException e) {
            try (connection) {
                throw e;
            }
        }
    }

    private void handBack(ReservedConnection connection) {
        lock.lock();
        try {
            if (!closed && (open <= kept || idle.size() < waiting)) {
                // At the end, so that each is used in turn and none is dropped as idle.
                idle.addLast(connection);
                changed.signalAll();
                return;
            }
            open--;
        } finally {
            lock.unlock();
        }
        connection.giveBack();
    }

    /**
     * What broke one connection may have broken the idle ones, and each would cost a caller a time-out to find out. So they
     * are checked in the background. They are not given back unchecked, because an exhausted pool would not replace them.
     */
    private void discard(ReservedConnection broken) {
        lock.lock();
        try {
            drop(broken);
            while (!closed && !idle.isEmpty()) {
                ReservedConnection suspect = idle.remove();
                background.execute(() -> check(suspect));
            }
        } finally {
            lock.unlock();
        }
    }

    private void check(ReservedConnection suspect) {
        boolean sound = false;
        try {
            sound = suspect.answers();
        } finally {
            if (sound) {
                handBack(suspect);
            } else {
                drop(suspect);
            }
        }
    }

    private void drop(ReservedConnection broken) {
        lock.lock();
        try {
            open--;
            if (closed) {
                broken.giveBack();
            } else {
                background.execute(broken::giveBack);
            }
            while (!closed && open + opening < kept) {
                background.execute(this::openOne);
                opening++;
            }
        } finally {
            lock.unlock();
        }
    }

    /** The work has not run, because no connection could be had. */
    public static final class NoConnection extends SQLException {
        private static final long serialVersionUID = 1L;

        NoConnection(@Nullable String message, @Nullable String state, @Nullable Throwable cause) {
            super(message, state, cause instanceof SQLException refusal ? refusal.getErrorCode() : 0, cause);
        }
    }

    /** Where connections come from. */
    public interface Source {
        Connection open() throws SQLException;
    }

    /** What is done with one. */
    public interface Work<T extends @Nullable Object> {
        T run(ReservedConnection connection) throws SQLException;
    }
}
