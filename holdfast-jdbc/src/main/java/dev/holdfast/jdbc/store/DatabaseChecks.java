package dev.holdfast.jdbc.store;

import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.ReservedConnection;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.DiagnosableStore.Finding.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Looks for settings under which the database could lose a grant that it has confirmed. */
final class DatabaseChecks {
    private static final String FAILOVER_RISK =
            "A failover to it can lose the latest grants and renewals, and give two holders.";

    private DatabaseChecks() {}

    static List<Finding> of(ReservedConnection own, Message.Route route) throws SQLException {
        Connection connection = own.jdbc();
        if (own.database() != Database.POSTGRESQL) {
            return List.of(
                    durability(
                            ask(connection, "SELECT @@innodb_flush_log_at_trx_commit")
                                    .equals("1"),
                            "innodb_flush_log_at_trx_commit = 1"),
                    mysqlReplication(connection));
        }
        String commit = ask(connection, "SHOW synchronous_commit");
        boolean synchronous =
                !ask(connection, "SHOW synchronous_standby_names").isEmpty() && !commit.matches("off|local");
        return List.of(
                durability(
                        ask(connection, "SHOW fsync").equals("on") && !commit.equals("off"),
                        "fsync and synchronous_commit to on"),
                replication(
                        Long.parseLong(ask(connection, "SELECT count(*) FROM pg_stat_replication")),
                        synchronous,
                        "Set synchronous_standby_names, and promote only a synchronous standby."),
                route == Message.Route.NOTIFY
                        ? new Finding("wake-ups", Level.OK, "Notifications arrive.", "")
                        : new Finding(
                                "wake-ups",
                                Level.WARNING,
                                "Notifications do not arrive, so waiters poll.",
                                "For quicker hand-offs, connect past the pooler."));
    }

    private static Finding mysqlReplication(Connection connection) throws SQLException {
        if (!ask(connection, "SELECT @@log_bin").equals("1")) {
            return replication(0, false, "");
        }
        boolean semiSynchronous = Sql.query(
                        connection,
                        "SHOW STATUS LIKE 'Rpl_semi_sync_%_status'",
                        List.of(),
                        row -> !row.getString(1).matches(".*(slave|replica).*")
                                && row.getString(2).equals("ON"))
                .contains(true);
        // Without the PROCESS right, an account cannot see whether any replica is attached.
        return semiSynchronous
                ? replication(1, true, "")
                : new Finding(
                        "failover",
                        Level.WARNING,
                        "The binary log is on, and any replica is asynchronous. " + FAILOVER_RISK,
                        "If there is a replica, use semi-synchronous replication, or the fence.");
    }

    private static Finding durability(boolean durable, String setting) {
        return durable
                ? new Finding("durability", Level.OK, "A commit waits for the disk.", "")
                : new Finding(
                        "durability",
                        Level.PROBLEM,
                        "A commit does not wait for the disk, so a crash can lose grants.",
                        "Set " + setting + ".");
    }

    private static Finding replication(long replicas, boolean synchronous, String fix) {
        if (replicas > 0 && !synchronous) {
            return new Finding("failover", Level.WARNING, "A replica is asynchronous. " + FAILOVER_RISK, fix);
        }
        return new Finding(
                "failover", Level.OK, replicas == 0 ? "No replica is attached." : "A commit waits for a replica.", "");
    }

    private static String ask(Connection connection, String query) throws SQLException {
        return Sql.query(connection, query, List.of(), row -> row.getString(1)).get(0);
    }
}
