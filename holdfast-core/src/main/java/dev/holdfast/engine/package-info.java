/**
 * The engine behind every lock. Internal: it changes between releases.
 *
 * <p>A call becomes a {@code Waiter} in the {@code Gate} of its name. The gate keeps one {@code Bid} at the store for
 * all its waiters. A bid that wins becomes a {@code Grant}, which is the store's record and the timer that renews it.
 * The caller gets a {@code HeldLease} on that grant. When it is released the gate either issues the next waiter a lease
 * on the same grant, or gives the grant back through a {@code Release}.
 *
 * <p>A gate, with its bid and its grant, is touched only by tasks in the gate's {@code Mailbox}. Callers, the store's
 * I/O thread and the timer thread all post there, and none of them ever blocks on another. Only the lease is shared,
 * so that its validity can be read from any thread.
 *
 * <p>A call of several steps, for a multi-lock or a job, is a {@code Quest}, and an election's is a {@code Candidacy}.
 * Each wins plain leases and hands them out as one {@code CompoundLease}. Users' code runs only through {@code Callbacks}.
 */
@NullMarked
package dev.holdfast.engine;

import org.jspecify.annotations.NullMarked;
