package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.TimeSpan.MILLI;
import static java.util.Objects.requireNonNull;

import dev.holdfast.jdbc.Fence;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.torture.history.TargetLock;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/** A number in a database that transactions read, raise and write back. Nothing guards it but the lock and the fence. */
public final class FencedStock implements AutoCloseable {
    /** What the run creates. */
    public static final String TABLE = "CREATE TABLE sold AS SELECT 0::bigint AS items";

    private final PGSimpleDataSource database = new PGSimpleDataSource();
    private final @Nullable Fence fence;

    /** The URL is empty if the run has no such workload. */
    FencedStock(String url) {
        if (url.isEmpty()) {
            fence = null;
        } else {
            database.setUrl(url);
            fence = Fence.open(database);
        }
    }

    void sell(Worker worker) throws InterruptedException {
        worker.pause(0, 100);
        long length = 50 * MILLI + worker.anyLength(60);
        ObservedLease observed = worker.take(
                worker.holdfast.getMutex(TargetLock.FENCE.lockName()), Workload.FENCE.targets(), 1, 8000 * MILLI);
        if (!observed.wasGranted()) {
            return;
        }
        try {
            sell(observed, length);
        } catch (SQLException | RuntimeException | Error e) {
            // An eviction comes as an error of the connection.
            observed.fenced(TargetLock.FENCE);
        } finally {
            worker.end(observed);
            observed.release();
        }
    }

    @Override
    public void close() {
        if (fence != null) {
            fence.close();
        }
    }

    private void sell(ObservedLease observed, long length) throws SQLException, InterruptedException {
        try (Connection connection = database.getConnection();
                Fence.Transaction transaction = requireNonNull(fence).begin(connection, observed.lease())) {
            long sold = Sql.query(connection, "SELECT items FROM sold", List.of(), row -> row.getLong(1))
                    .get(0);
            observed.watch(System.nanoTime() + length);
            Sql.execute(connection, "UPDATE sold SET items = ?", List.of(sold + 1));
            transaction.commit();
            observed.wrote(TargetLock.FENCE, sold + 1);
        }
    }
}
