/** What was measured, in the form in which it is sent and saved. */
@NullMarked
package dev.holdfast.bench.result;

import org.jspecify.annotations.NullMarked;
