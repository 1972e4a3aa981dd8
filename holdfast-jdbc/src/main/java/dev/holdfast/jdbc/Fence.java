package dev.holdfast.jdbc;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockMode;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.jdbc.fence.FenceTable;
import dev.holdfast.jdbc.fence.FencedTransaction;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;

/**
 * Keeps a holder that has lost its lease from committing over a later one, wherever its process was frozen. A fenced
 * transaction either commits before the next holder's transaction reads, or rolls back.
 *
 * <pre>{@code
 * try (Lease lease = mutex.acquire();
 *         Connection connection = dataSource.getConnection();
 *         Fence.Transaction transaction = fence.begin(connection, lease)) {
 *     sell(connection);
 *     transaction.commit();
 * }
 * }</pre>
 *
 * <p>Make one for each database, and share it. It is thread-safe. In Spring, set {@code holdfast.fence.enabled} instead.
 */
public final class Fence implements AutoCloseable {
    private final FenceTable table;

    private Fence(FenceTable table) {
        this.table = table;
    }

    /**
     * Returns the fence in a PostgreSQL, MySQL, MariaDB or H2 database. It keeps one connection until it is closed, and
     * creates the table {@code holdfast_fence} if that is missing.
     *
     * @throws ConfigurationException for another database, or if the table cannot be created; the message has the DDL
     * @throws StoreUnavailableException if the database cannot be reached
     */
    public static Fence open(DataSource dataSource) {
        return new Fence(new FenceTable(Limits.present("The data source", dataSource)));
    }

    /**
     * Puts a connection's transaction under a lease, and begins one if auto-commit is on. Call it before the transaction
     * reads what the lease protects. If an earlier holder is still in a transaction, this waits a second for it and then
     * ends that holder's connection. If it throws, the transaction has been rolled back.
     *
     * @throws LeaseLostException if the lease is lost, or the database has seen a later holder
     * @throws IllegalArgumentException for the lease of a semaphore, whose holders cannot be fenced against each other
     * @throws ConfigurationException if the transaction has a snapshot from before the lease, the tokens have fallen
     *     because the store was changed, or this account may not end the earlier holder's connection
     * @throws StoreUnavailableException if the fence's own statements fail
     */
    public Transaction begin(Connection connection, Lease lease) throws SQLException {
        Limits.present("The connection", connection);
        List<LeasePart> parts = LeasePart.of(Limits.present("The lease", lease));
        if (parts.get(0).mode() == LockMode.PERMITS) {
            throw new IllegalArgumentException("The lease on semaphore " + Text.quote(lease.name())
                    + " cannot fence a transaction, because a holder with a lower token may still be valid.");
        }
        Transaction transaction = new Transaction(connection, table);
        try {
            transaction.pins.join(parts);
            return transaction;
        } catch (RuntimeException | Error e) {
            try (transaction) {
                throw e;
            }
        }
    }

    /** Gives back the fence's connection. */
    @Override
    public void close() {
        table.close();
    }

    /** One fenced transaction, for the thread that began it. Close it before its connection. */
    public static final class Transaction implements AutoCloseable {
        private final Connection connection;
        private final boolean autoCommit;
        private final FencedTransaction pins;
        private boolean ended;

        private Transaction(Connection connection, FenceTable table) throws SQLException {
            this.connection = connection;
            autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
            pins = table.watch(connection);
        }

        /**
         * Commits, unless a later holder has been there. Further work on the connection is not fenced.
         *
         * @throws LeaseLostException if the lease is lost; nothing has been committed
         * @throws IllegalStateException if the transaction has ended
         */
        public void commit() throws SQLException {
            if (ended) {
                throw new IllegalStateException("The fenced transaction has ended. Begin another.");
            }
            pins.beforeCommit();
            connection.commit();
            end();
        }

        /**
         * Rolls back, unless the transaction has committed, and restores auto-commit.
         *
         * @throws LeaseLostException if a later holder has ended the connection
         */
        @Override
        public void close() throws SQLException {
            if (ended) {
                return;
            }
            try {
                connection.rollback();
                end();
            } catch (SQLException e) {
                Optional<LeaseLostException> eviction = pins.eviction();
                if (eviction.isPresent()) {
                    throw eviction.get();
                }
                throw e;
            } finally {
                ended = true;
                pins.close();
            }
        }

        private void end() throws SQLException {
            ended = true;
            try {
                connection.setAutoCommit(autoCommit);
            } finally {
                pins.close();
            }
        }
    }
}
