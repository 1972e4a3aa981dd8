package dev.holdfast.jdbc.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Walks through a table in short steps and deletes its dead rows. So the table needs no index besides its key. */
public final class Sweeper {
    private static final int STEP = 500;

    private final String scan;
    private final String delete;
    private byte[] cursor = new byte[2];

    /**
     * Creates one that starts at a random place, so that many instances share the work.
     *
     * @param scan selects each row's {@code id} and whether it is dead, and ends in {@code id > ?}
     * @param delete deletes those that are still dead among the ids that stand for its {@code %s}
     */
    public Sweeper(String scan, String delete) {
        this.scan = scan + " ORDER BY id LIMIT " + STEP;
        this.delete = delete;
        ThreadLocalRandom.current().nextBytes(cursor);
    }

    /** Takes one step, and tells whether it found so much that the next should follow at once. */
    public boolean step(ReservedConnection connection) throws SQLException {
        boolean fromStart = cursor.length == 0;
        List<byte[]> dead = new ArrayList<>();
        List<byte[]> rows =
                Sql.query(connection.jdbc(), connection.database().limitLockWait() + scan, List.of(cursor), row -> {
                    byte[] id = row.getBytes(1);
                    if (row.getBoolean(2)) {
                        dead.add(id);
                    }
                    return id;
                });
        cursor = rows.size() < STEP ? new byte[0] : rows.get(STEP - 1);
        if (!dead.isEmpty()) {
            Database database = connection.database();
            String sql =
                    database.limitLockWait() + database.lockInKeyOrder() + delete.formatted(Sql.list(dead.size(), "?"));
            Sql.execute(connection.jdbc(), sql, dead);
        }
        return dead.size() >= STEP / 20 || (rows.size() < STEP && !fromStart);
    }
}
