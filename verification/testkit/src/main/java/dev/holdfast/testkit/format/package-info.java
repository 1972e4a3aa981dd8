/** The test that our own stores still read and write their stored formats. */
@NullMarked
package dev.holdfast.testkit.format;

import org.jspecify.annotations.NullMarked;
