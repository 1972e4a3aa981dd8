/** The promises, each as a check of a history. */
@NullMarked
package dev.holdfast.torture.check;

import org.jspecify.annotations.NullMarked;
