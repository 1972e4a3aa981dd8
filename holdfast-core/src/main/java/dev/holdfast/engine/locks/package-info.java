/** The lock, mutex, read-write lock, semaphore and multi-lock, each a thin view of a name. */
@NullMarked
package dev.holdfast.engine.locks;

import org.jspecify.annotations.NullMarked;
