/** Makes long waits known to other clients, and finds the cycles among them. */
@NullMarked
package dev.holdfast.engine.deadlock;

import org.jspecify.annotations.NullMarked;
