/** Runs client JVMs on real servers under a seeded schedule of faults, and checks what they recorded. */
@NullMarked
package dev.holdfast.torture;

import org.jspecify.annotations.NullMarked;
