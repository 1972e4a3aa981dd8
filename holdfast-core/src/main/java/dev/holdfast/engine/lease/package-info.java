/** A lock that is held: the grant in the store, the watchdog that renews it, and the holder's lease. */
@NullMarked
package dev.holdfast.engine.lease;

import org.jspecify.annotations.NullMarked;
