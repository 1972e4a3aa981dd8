/**
 * Distributed locks whose leases renew themselves. Start at {@link dev.holdfast.Holdfast}.
 *
 * <p>Later releases may add methods to these interfaces and constants to these enums. Implement only the functional
 * interfaces, and give a switch a default.
 */
@NullMarked
package dev.holdfast;

import org.jspecify.annotations.NullMarked;
