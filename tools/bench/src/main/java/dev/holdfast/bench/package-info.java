/** Runs the benchmark: one Redis, one JVM for each subject, and only one subject at work at a time. */
@NullMarked
package dev.holdfast.bench;

import org.jspecify.annotations.NullMarked;
