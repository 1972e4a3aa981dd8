package dev.holdfast.jdbc.fence;

import dev.holdfast.ConfigurationException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.jdbc.fence.FenceSql.Row;
import dev.holdfast.jdbc.sql.Connections;
import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.ReservedConnection;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.jdbc.sql.Sweeper;
import dev.holdfast.jdbc.sql.Tables;
import dev.holdfast.util.Text;
import dev.holdfast.util.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The fence in one database, and all that is done to it outside the application's transactions. Before a lease's first
 * transaction reads, its token is {@linkplain #stamp stamped} into the table. Each {@link FencedTransaction} pins the
 * stamp, so the next stamp waits until it has ended, and a transaction that finds a later stamp is refused.
 */
public final class FenceTable implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger("dev.holdfast.jdbc.Fence");

    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    /** Each may wait a second for a pin, which is the time that an earlier holder has to finish. */
    private static final int ATTEMPTS = 5;
    /** A lease that lasts is stamped again, long before its rows could be pruned. */
    private static final Duration STAMP_LASTS = Duration.ofHours(1);
    /** A higher token that is this much older than a valid lease cannot be that of a later holder. */
    private static final Duration TOKENS_FELL = Duration.ofSeconds(10);

    private static final long SWEEP_SECONDS = 10;
    /** MySQL's refusal to kill a session. */
    private static final int NOT_OWNER = 1095;

    final FenceSql sql;
    /** This thread's transactions, suspended ones too. */
    @SuppressWarnings("ThreadLocalUsage") // They are those of this database.
    final ThreadLocal<List<FencedTransaction>> open = ThreadLocal.withInitial(CopyOnWriteArrayList::new);

    private final Connections connections;
    private final Sweeper sweeper;
    private final ScheduledExecutorService sweeping;
    /** How old each lease was when it was stamped. */
    private final Map<LeasePart, Duration> stamped = Collections.synchronizedMap(new WeakHashMap<>());

    /** Takes one connection until it is closed, and creates the table if that is missing. */
    public FenceTable(DataSource dataSource) {
        try {
            connections = new Connections(dataSource::getConnection, 1, TIMEOUT);
        } catch (SQLException e) {
            throw failure("set up the fence", e);
        }
        try {
            sql = FenceSql.of(connections.use(FenceTable::createIfMissing));
        } catch (SQLException | RuntimeException e) {
            connections.close();
            throw e instanceof SQLException failed ? failure("set up the fence", failed) : (RuntimeException) e;
        }
        sweeper = sql.sweeper();
        sweeping = Executors.newSingleThreadScheduledExecutor(new Threads("fence-sweeper"));
        var unused = sweeping.scheduleWithFixedDelay(this::sweep, SWEEP_SECONDS, SWEEP_SECONDS, TimeUnit.SECONDS);
    }

    /** Starts to watch a transaction of this thread. It must be closed once that has ended. */
    public FencedTransaction watch(Connection transaction) {
        return new FencedTransaction(this, transaction);
    }

    /**
     * Shuts out the earlier holders of these leases, and returns when none of their transactions can commit any more.
     *
     * @throws dev.holdfast.LeaseLostException if one of the leases is lost
     */
    public void stamp(Collection<LeasePart> parts) {
        parts.forEach(this::stamp);
    }

    @Override
    public void close() {
        sweeping.shutdownNow();
        connections.close();
    }

    /** Returns the stamp that guards a lease, which is another lease's if this thread has pinned the name already. */
    Stamp stamp(LeasePart part) {
        part.checkValid();
        Stamp stamp = Stamp.of(part);
        // Nobody can have stamped since that pin, and this stamp would wait for it.
        Optional<Stamp> pinned = open.get().stream()
                .flatMap(transaction -> transaction.pinOn(stamp.lock()).stream())
                .reduce((one, other) -> one.exclusive() ? one : other);
        if (pinned.isPresent() && !pinned.get().exclusive() && stamp.exclusive()) {
            throw new IllegalMonitorStateException(
                    "Lock " + Text.quote(part.name()) + " was held for reading in a"
                            + " transaction that is still open, so a write would wait for itself. Take it exclusively from the start.");
        } else if (pinned.isPresent()) {
            return pinned.get();
        }
        Duration age = part.age();
        Duration last = stamped.get(part);
        if (last == null || age.minus(last).compareTo(STAMP_LASTS) > 0) {
            write(part, stamp);
            // A holder that was frozen may have stamped rows that were pruned meanwhile.
            part.checkValid();
            stamped.put(part, age);
        }
        return stamp;
    }

    /** Finds out why a transaction's pin did not pass, and returns what its caller is to get. */
    RuntimeException refusal(LeasePart part, Stamp stamp) {
        if (!part.isValid()) {
            return part.superseded();
        }
        try {
            List<Row> rows = connections.use(own -> sql.read(own.jdbc(), stamp));
            Optional<Row> row = sideOf(rows, stamp.pinnedSide());
            if (row.isPresent() && !stamp.passes(row.get().token(), row.get().lease())) {
                return overtaken(part, stamp, row.get());
            }
            stamped.remove(part);
            return new ConfigurationException("This transaction cannot be fenced by lock " + Text.quote(part.name())
                    + ", because it does not see the lock's stamp in " + FenceSql.TABLE
                    + ". It may have read before the"
                    + " lock was taken, at REPEATABLE READ or above: take the lock first, or use READ COMMITTED. Or its"
                    + " DataSource routes it to another database, or the table has just been emptied.");
        } catch (SQLException e) {
            return failure(part, e);
        }
    }

    /** Returns what to throw for an error of the database. That of a holder that was evicted is its loss. */
    static RuntimeException failure(LeasePart part, SQLException cause) {
        if (part.isValid()) {
            return failure("fence a transaction by lock " + Text.quote(part.name()), cause);
        }
        RuntimeException loss = part.superseded();
        loss.addSuppressed(cause);
        return loss;
    }

    void sweep() {
        try {
            for (boolean more = true; more; ) {
                more = connections.use(sweeper::step);
            }
        } catch (SQLException | RuntimeException | VirtualMachineError e) {
            log.debug("Old rows of the fence could not be pruned, and are left for the next round", e);
        }
    }

    private void write(LeasePart part, Stamp stamp) {
        for (int attempt = 1; ; attempt++) {
            try {
                if (connections.use(own -> tryToWrite(own.jdbc(), part, stamp))) {
                    return;
                } else if (attempt >= ATTEMPTS) {
                    throw new StoreUnavailableException("Could not fence a transaction by lock "
                            + Text.quote(part.name()) + ", because its rows in " + FenceSql.TABLE
                            + " stay locked by a session that cannot be evicted");
                }
            } catch (SQLException e) {
                // The connection may merely have been idle for too long.
                if (attempt >= (Sql.isConflict(e) ? ATTEMPTS : 2) || Sql.isMisconfiguration(e)) {
                    throw failure(part, e);
                }
            }
        }
    }

    /** False means that earlier holders were in the way, and have been evicted. */
    private boolean tryToWrite(Connection own, LeasePart part, Stamp stamp) throws SQLException {
        try {
            sql.stamp(own, stamp);
            return true;
        } catch (SQLException e) {
            if (!Sql.isLockWait(e)) {
                throw e;
            }
        }
        List<Row> rows = sql.read(own, stamp);
        if (sideOf(rows, Stamp.ANY).filter(any -> any.token() >= stamp.token()).isPresent()) {
            // Nothing here is earlier than this lease. Its pin will tell whether it may go on.
            return true;
        }
        for (Row row : rows) {
            if ((stamp.exclusive() || row.side().equals(Stamp.ANY)) && part.isValid()) {
                evict(own, part, stamp, row);
            }
        }
        return !part.isValid();
    }

    private void evict(Connection own, LeasePart part, Stamp stamp, Row row) throws SQLException {
        if (row.side().equals(Stamp.ANY)) {
            log.warn(
                    "An earlier holder of lock {} is still in a transaction, so its connection is being ended",
                    Text.quote(part.name()));
        }
        try {
            sql.evict(own, stamp, row);
        } catch (SQLException e) {
            if (!Sql.isMisconfiguration(e) && e.getErrorCode() != NOT_OWNER) {
                throw e;
            }
            throw new SQLException(
                    "an earlier holder is still in a transaction, and this account may not end its"
                            + " connection. Use one account for all instances, or grant pg_signal_backend on PostgreSQL and"
                            + " CONNECTION_ADMIN on MySQL (" + e.getMessage() + ")",
                    "42501",
                    e);
        }
    }

    private static RuntimeException overtaken(LeasePart part, Stamp stamp, Row row) {
        if (row.series().equals(stamp.series())
                && row.age().compareTo(part.age().plus(TOKENS_FELL)) < 0) {
            return part.superseded();
        }
        return new ConfigurationException("The fence refuses lock " + Text.quote(part.name()) + ": its token "
                + stamp.token() + " (from " + stamp.series() + ") is below " + row.token() + " (from " + row.series()
                + "), which is not that of a later holder. If the application has changed its lock store, stop every"
                + " instance that uses the old one, and then run: DELETE FROM " + FenceSql.TABLE);
    }

    private static Optional<Row> sideOf(List<Row> rows, String side) {
        return rows.stream().filter(row -> row.side().equals(side)).findAny();
    }

    private static Database createIfMissing(ReservedConnection own) throws SQLException {
        new Tables("fence", own.database()).createIfMissing(own.jdbc());
        return own.database();
    }

    private static RuntimeException failure(String action, SQLException cause) {
        String message = "Could not " + action + ": " + cause.getMessage();
        return Sql.isMisconfiguration(cause)
                ? new ConfigurationException(message, cause)
                : new StoreUnavailableException(message, cause);
    }
}
