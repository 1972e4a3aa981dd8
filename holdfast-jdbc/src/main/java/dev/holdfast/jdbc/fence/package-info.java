/** Keeps a holder that has lost its lease from committing over a later one. */
@NullMarked
package dev.holdfast.jdbc.fence;

import org.jspecify.annotations.NullMarked;
