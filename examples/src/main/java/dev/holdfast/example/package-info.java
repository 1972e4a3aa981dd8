/** A shop that runs as several instances, and sells no item twice. Start with {@code Orders}. */
@NullMarked
package dev.holdfast.example;

import org.jspecify.annotations.NullMarked;
