/** Throw-away Redis servers, a proxy that injects network faults, and child JVMs. It needs Linux or macOS. */
@NullMarked
package dev.holdfast.testkit;

import org.jspecify.annotations.NullMarked;
