/** Writes locks as tables and as JSON. */
@NullMarked
package dev.holdfast.cli.view;

import org.jspecify.annotations.NullMarked;
