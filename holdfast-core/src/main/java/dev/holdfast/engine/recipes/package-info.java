/** The election and the job, which are built from leases. */
@NullMarked
package dev.holdfast.engine.recipes;

import org.jspecify.annotations.NullMarked;
