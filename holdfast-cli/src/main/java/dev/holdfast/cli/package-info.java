/** Parses the {@code holdfast} command, and carries out each subcommand in a class of its own. Nothing here is API. */
@NullMarked
package dev.holdfast.cli;

import org.jspecify.annotations.NullMarked;
