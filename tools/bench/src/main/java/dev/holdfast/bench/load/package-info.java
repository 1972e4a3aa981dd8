/** The workloads, and the code that drives them inside a subject's JVM. */
@NullMarked
package dev.holdfast.bench.load;

import org.jspecify.annotations.NullMarked;
