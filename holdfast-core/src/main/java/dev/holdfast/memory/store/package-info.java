/** The {@code memory:} store. It is internal: tests steer it through {@link dev.holdfast.memory.MemoryControl}. */
@NullMarked
package dev.holdfast.memory.store;

import org.jspecify.annotations.NullMarked;
