/** Child processes and scratch directories that never outlive the test. It needs Linux or macOS. */
@NullMarked
package dev.holdfast.testkit.process;

import org.jspecify.annotations.NullMarked;
