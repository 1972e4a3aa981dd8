/** The {@code holdfast} command: one class for each subcommand. Nothing here is API. */
@NullMarked
package dev.holdfast.cli;

import org.jspecify.annotations.NullMarked;
