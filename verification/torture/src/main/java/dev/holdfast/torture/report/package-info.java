/** The summary and the timeline of a run. */
@NullMarked
package dev.holdfast.torture.report;

import org.jspecify.annotations.NullMarked;
