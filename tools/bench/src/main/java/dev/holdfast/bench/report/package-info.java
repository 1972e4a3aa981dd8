/** Tables, verdicts and the chart, made from saved results alone. */
@NullMarked
package dev.holdfast.bench.report;

import org.jspecify.annotations.NullMarked;
