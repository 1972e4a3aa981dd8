/** Compares the API of this build with that of a release. */
@NullMarked
package dev.holdfast.release;

import org.jspecify.annotations.NullMarked;
