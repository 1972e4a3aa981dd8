/** Tests of elections and jobs. */
@NullMarked
package dev.holdfast.contract.recipes;

import org.jspecify.annotations.NullMarked;
