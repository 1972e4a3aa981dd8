/** The servers of a run, and the faults that they can suffer. */
@NullMarked
package dev.holdfast.torture.deployment;

import org.jspecify.annotations.NullMarked;
