/** What happened in a run. Times are {@code System.nanoTime()}, one clock for all JVMs of a Linux machine. */
@NullMarked
package dev.holdfast.torture.history;

import org.jspecify.annotations.NullMarked;
