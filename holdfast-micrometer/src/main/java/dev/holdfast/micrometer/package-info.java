/** Meters and observations of a client. Start at {@link dev.holdfast.micrometer.HoldfastMetrics}. */
@NullMarked
package dev.holdfast.micrometer;

import org.jspecify.annotations.NullMarked;
