/** Distributed locks whose leases renew themselves. Start at {@link dev.holdfast.Holdfast}. */
@NullMarked
package dev.holdfast;

import org.jspecify.annotations.NullMarked;
