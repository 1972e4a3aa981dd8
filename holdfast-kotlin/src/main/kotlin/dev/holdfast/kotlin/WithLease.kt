package dev.holdfast.kotlin

import dev.holdfast.Job
import dev.holdfast.Leasable
import dev.holdfast.Lease
import dev.holdfast.LeaseLostException
import dev.holdfast.LockTimeoutException
import dev.holdfast.Once
import dev.holdfast.StoreUnavailableException
import dev.holdfast.kotlin.internal.holdLease
import dev.holdfast.kotlin.internal.runTask
import kotlinx.coroutines.CoroutineScope
import java.time.Instant
import kotlin.time.Duration
import kotlin.time.Duration.Companion.days
import kotlin.time.toJavaDuration
import java.time.Duration as JavaDuration

/**
 * Waits up to [wait] for a lease without blocking, runs [block] under it, releases it and returns the block's result.
 *
 * The lease is held until the block and the coroutines that it launches have ended. A cancellation at any moment
 * leaves nothing held. If the lease is lost, the block is cancelled with a [LeaseLostException] as the cause, and this
 * function throws that exception. If the block throws another, that one stays primary and a loss is attached as
 * suppressed. A nested call on the same name does not re-enter.
 *
 * @throws LockTimeoutException if it is still busy after [wait]; the block has not run
 * @throws StoreUnavailableException if the store did not answer; the block has not run
 * @throws LeaseLostException if the lease was lost before the block ended
 */
public suspend fun <T> Leasable.withLease(wait: Duration, block: suspend CoroutineScope.(Lease) -> T): T =
    if (wait == Duration.INFINITE) withLease(block) else withLease(wait.toJavaDuration(), block)

/** The same, with the wait as a Java duration. */
public suspend fun <T> Leasable.withLease(wait: JavaDuration, block: suspend CoroutineScope.(Lease) -> T): T =
    holdLease(block) { acquireAsync(wait) }

/** The same, but waits until a lease is granted or the coroutine is cancelled. */
public suspend fun <T> Leasable.withLease(block: suspend CoroutineScope.(Lease) -> T): T =
    holdLease(block) { acquireAsync() }

/**
 * Runs [block] under the job's lease, unless this [tick] or a later one has been started, or a run is under way. It is
 * [Job.run] for a coroutine, and treats a cancellation and a loss as [Leasable.withLease] does.
 *
 * A tick runs at most once. A cancellation that comes once the tick is being recorded uses it up, even if the block has
 * not started.
 */
public suspend fun Job.withLease(tick: Instant, block: suspend CoroutineScope.(Lease) -> Unit): Job.Outcome =
    runTask(block) { task -> runAsync(tick, task) }

/** The same, but waits up to [wait] for a run that is under way. */
public suspend fun Job.withLease(
    tick: Instant,
    wait: Duration,
    block: suspend CoroutineScope.(Lease) -> Unit,
): Job.Outcome = withLease(tick, wait.toTaskWait(), block)

/** The same, with the wait as a Java duration. */
public suspend fun Job.withLease(
    tick: Instant,
    wait: JavaDuration,
    block: suspend CoroutineScope.(Lease) -> Unit,
): Job.Outcome = runTask(block) { task -> runAsync(tick, wait, task) }

/**
 * Runs [block] under the key's lease, unless it has succeeded or is running. It is [Once.run] for a coroutine, and treats
 * a cancellation and a loss as [Leasable.withLease] does.
 *
 * A block that throws, is cancelled or loses its lease is not remembered, so a retry runs. Once the block has returned, a
 * cancellation no longer stops the record.
 */
public suspend fun Once.withLease(block: suspend CoroutineScope.(Lease) -> Unit): Job.Outcome =
    runTask(block) { task -> runAsync(task) }

/** The same, but waits up to [wait] for a run that is under way, and runs the block if that one fails. */
public suspend fun Once.withLease(wait: Duration, block: suspend CoroutineScope.(Lease) -> Unit): Job.Outcome =
    withLease(wait.toTaskWait(), block)

/** The same, with the wait as a Java duration. */
public suspend fun Once.withLease(wait: JavaDuration, block: suspend CoroutineScope.(Lease) -> Unit): Job.Outcome =
    runTask(block) { task -> runAsync(wait, task) }

/** A task has no endless wait, so the longest one stands for it. */
private fun Duration.toTaskWait(): JavaDuration = minOf(this, 36_500.days).toJavaDuration()
