/** Holdfast for SQL databases. It needs a JDBC driver, which the application brings. */
@SuppressWarnings("module") // The starter is built after this module.
module dev.holdfast.jdbc {
    requires transitive dev.holdfast;
    requires transitive java.sql;
    requires org.slf4j;

    exports dev.holdfast.jdbc;
    exports dev.holdfast.jdbc.fence to
            dev.holdfast.spring;

    provides dev.holdfast.spi.StoreProvider with
            dev.holdfast.jdbc.store.JdbcStoreProvider;
}
