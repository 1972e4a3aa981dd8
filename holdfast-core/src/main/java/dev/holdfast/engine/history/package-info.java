/** Records who held what and who waited, reads that back, and warns of long holds. */
@NullMarked
package dev.holdfast.engine.history;

import org.jspecify.annotations.NullMarked;
