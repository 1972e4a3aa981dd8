package dev.holdfast.jdbc.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection that Holdfast has to itself: in auto-commit, so that a frozen process keeps no row locked, and with limits
 * on every wait. It may be from the application's pool, so it goes back as it came.
 */
public final class ReservedConnection {
    private static final Logger log = LoggerFactory.getLogger(ReservedConnection.class);

    private final Connection connection;
    private final Database database;
    private final boolean autoCommit;
    private final int networkTimeout;
    private final long lockWait;

    ReservedConnection(Connection connection, Duration timeout) throws SQLException {
        this.connection = connection;
        networkTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, Math.toIntExact(timeout.toMillis()));
        autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(true);
        database = Database.of(connection);
        if (database == Database.POSTGRESQL) {
            lockWait = 0;
        } else {
            String query = database == Database.H2 ? "SELECT LOCK_TIMEOUT()" : "SELECT @@innodb_lock_wait_timeout";
            lockWait = Sql.query(connection, query, List.of(), row -> row.getLong(1))
                    .get(0);
            setLockWait(database == Database.H2 ? 1000 : 1);
        }
    }

    public Connection jdbc() {
        return connection;
    }

    public Database database() {
        return database;
    }

    boolean answers() {
        try {
            return connection.isValid(1);
        } catch (SQLException | RuntimeException e) {
            return false;
        }
    }

    void giveBack() {
        try (connection) {
            setLockWait(lockWait);
            connection.setAutoCommit(autoCommit);
            connection.setNetworkTimeout(Runnable::run, networkTimeout);
        } catch (SQLException | RuntimeException e) {
            log.debug("A connection that had failed could not be put back as it was", e);
        }
    }

    private void setLockWait(long value) throws SQLException {
        if (database != Database.POSTGRESQL) {
            String setting = database == Database.H2 ? "SET LOCK_TIMEOUT " : "SET innodb_lock_wait_timeout = ";
            Sql.execute(connection, setting + value, List.of());
        }
    }
}
