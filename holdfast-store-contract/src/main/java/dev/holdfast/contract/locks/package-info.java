/** Tests of taking, waiting for and releasing each kind of lock. */
@NullMarked
package dev.holdfast.contract.locks;

import org.jspecify.annotations.NullMarked;
