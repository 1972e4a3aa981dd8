/** Keeps a program and its descendants from outliving a lease. */
@NullMarked
package dev.holdfast.cli.run;

import org.jspecify.annotations.NullMarked;
