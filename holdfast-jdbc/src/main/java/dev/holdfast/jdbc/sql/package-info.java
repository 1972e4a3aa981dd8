/** Recognises a database, and creates Holdfast's tables in it. */
@NullMarked
package dev.holdfast.jdbc.sql;

import org.jspecify.annotations.NullMarked;
