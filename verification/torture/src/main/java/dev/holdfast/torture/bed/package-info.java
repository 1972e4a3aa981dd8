/** The servers of a run, and the faults that they can suffer. */
@NullMarked
package dev.holdfast.torture.bed;

import org.jspecify.annotations.NullMarked;
