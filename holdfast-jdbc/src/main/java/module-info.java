/** Holdfast for SQL databases. It needs a JDBC driver, which the application brings. */
module dev.holdfast.jdbc {
    requires transitive dev.holdfast;
    requires transitive java.sql;
    requires org.slf4j;
}
