/** Starts, kills and freezes the programs of {@link dev.holdfast.demo.app}, and checks what comes of it. */
@NullMarked
package dev.holdfast.demo;

import org.jspecify.annotations.NullMarked;
