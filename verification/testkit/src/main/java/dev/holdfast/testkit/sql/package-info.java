/** Throw-away PostgreSQL, MariaDB, MySQL and PgBouncer servers, and fresh databases on them. */
@NullMarked
package dev.holdfast.testkit.sql;

import org.jspecify.annotations.NullMarked;
