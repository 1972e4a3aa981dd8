/** Puts the transactions that run under a lease behind the fence in their database. */
@NullMarked
package dev.holdfast.spring.internal.fence;

import org.jspecify.annotations.NullMarked;
