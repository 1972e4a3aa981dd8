/** The store on PostgreSQL, MySQL and MariaDB: one row for each name, changed by compare-and-set. */
@NullMarked
package dev.holdfast.jdbc.store;

import org.jspecify.annotations.NullMarked;
