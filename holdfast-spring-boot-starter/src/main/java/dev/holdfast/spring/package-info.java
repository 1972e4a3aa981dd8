/**
 * Locks for the methods of Spring beans: {@link dev.holdfast.spring.WithLock} and {@link dev.holdfast.spring.RunOnce}.
 *
 * <p>An annotation is read once, at start-up, into a {@code Plan}. For each call the plan names what it {@code Want}s, a
 * {@code Claim} takes a {@code Hold} on each, and the method runs in a {@code Scope} that nested calls and commits can
 * see. A hold counts its users, which are calls and transactions, and the last of them releases the lease.
 */
@NullMarked
package dev.holdfast.spring;

import org.jspecify.annotations.NullMarked;
