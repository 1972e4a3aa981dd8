/** Drives a workload inside a subject's JVM. */
@NullMarked
package dev.holdfast.bench.driver;

import org.jspecify.annotations.NullMarked;
