/** The workloads on which the subjects are measured. */
@NullMarked
package dev.holdfast.bench.workload;

import org.jspecify.annotations.NullMarked;
