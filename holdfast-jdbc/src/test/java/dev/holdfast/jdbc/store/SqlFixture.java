package dev.holdfast.jdbc.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A database as the contract sees it. The clients may reach it by another URL, as through a pooler. */
record SqlFixture(SqlDatabase database, String uri, Connection observer) implements StoreFixture {
    static SqlFixture of(SqlDatabase database, String uri) {
        try {
            return new SqlFixture(database, uri, database.asAdministrator().connect());
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void delete(String name) {
        try {
            String state = Sql.query(
                            observer,
                            "SELECT state FROM holdfast_locks WHERE id = ?",
                            List.of(Sql.keyOf(name)),
                            row -> new String(row.getBytes(1), UTF_8))
                    .get(0);
            byte[] queueOnly = state.replaceAll("held [^\n]*\n", "").getBytes(UTF_8);
            Sql.execute(
                    observer,
                    "UPDATE holdfast_locks SET state = ?, sole = 0, version = ? WHERE id = ?",
                    List.of(queueOnly, LockTable.newVersion(), Sql.keyOf(name)));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** A dead row stays for some seconds, until it is swept. */
    @Override
    public List<String> lockResidue() {
        String now = (isPostgres() ? Database.POSTGRESQL : Database.MYSQL).nowMicros();
        return ask("SELECT state FROM holdfast_locks WHERE LENGTH(state) > 2 AND lapses > " + now
                + " UNION ALL SELECT body FROM holdfast_messages WHERE recipient = 0 AND lapses > " + now);
    }

    /** A pooler keeps its connections. */
    @Override
    public List<String> clientResidue() {
        String sessions = isPostgres()
                ? "query FROM pg_stat_activity WHERE usename"
                : "command FROM information_schema.processlist WHERE user";
        return uri.equals(database.url()) ? ask("SELECT " + sessions + " = '" + database.user() + "'") : List.of();
    }

    private boolean isPostgres() {
        return database.product() == SqlProduct.POSTGRESQL;
    }

    private List<String> ask(String query) {
        try {
            return Sql.query(observer, query, List.of(), row -> new String(row.getBytes(1), UTF_8));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
