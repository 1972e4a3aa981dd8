/** The {@code memory:} store, for unit tests. See {@link dev.holdfast.memory.MemoryControl}. */
@NullMarked
package dev.holdfast.memory;

import org.jspecify.annotations.NullMarked;
