/** Holdfast for SQL databases: the fence for transactions, and the store. */
@NullMarked
package dev.holdfast.jdbc;

import org.jspecify.annotations.NullMarked;
