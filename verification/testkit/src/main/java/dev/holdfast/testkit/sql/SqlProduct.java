package dev.holdfast.testkit.sql;

import java.util.EnumMap;
import java.util.Map;

/** The two families of database servers. A test can run on both with {@code @EnumSource}. */
public enum SqlProduct {
    /** From {@code HOLDFAST_POSTGRES_SERVER}, else an installed one, else the checkout's {@code .tools} folder. */
    POSTGRESQL,
    /** MariaDB or MySQL, whichever {@code HOLDFAST_MYSQL_SERVER} names or the same search finds. */
    MYSQL;

    private static final Map<SqlProduct, SqlServer> SHARED = new EnumMap<>(SqlProduct.class);

    /**
     * Starts a server of the caller's own, which takes a few seconds. Its commits survive a kill but do not wait for
     * the disk, unless the settings say so.
     *
     * @param settings each as {@code name=value}
     */
    public SqlServer start(String... settings) {
        return new SqlServer(this, this == POSTGRESQL ? new PostgresInstallation() : new MysqlInstallation(), settings);
    }

    /** Starts a server whose commits wait for the disk, as they do in production. */
    public SqlServer startDurable() {
        return start(this == POSTGRESQL ? "fsync=on" : "innodb_flush_log_at_trx_commit=1");
    }

    /** Returns the one server that all tests in this JVM share. Do not stop, freeze or close it. */
    public SqlServer shared() {
        synchronized (SHARED) {
            return SHARED.computeIfAbsent(this, product -> product.start());
        }
    }

    /** Creates an empty database on the {@linkplain #shared() shared} server. */
    public SqlDatabase newDatabase() {
        return shared().newDatabase();
    }
}
