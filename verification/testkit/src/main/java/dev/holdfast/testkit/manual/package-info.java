/** Compiles the examples in the manual, so that tests can run them. */
@NullMarked
package dev.holdfast.testkit.manual;

import org.jspecify.annotations.NullMarked;
