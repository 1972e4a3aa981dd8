package dev.holdfast.kotlin.internal

import dev.holdfast.Job
import dev.holdfast.Lease
import dev.holdfast.LeaseLostException
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.cancel
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.future.await
import kotlinx.coroutines.isActive
import kotlinx.coroutines.withContext
import java.util.concurrent.CompletableFuture
import java.util.concurrent.CompletionStage
import java.util.concurrent.atomic.AtomicReference

/** Takes a lease, runs the block and releases the lease. */
internal suspend fun <T> holdLease(
    block: suspend CoroutineScope.(Lease) -> T,
    acquire: () -> CompletableFuture<Lease>,
): T {
    currentCoroutineContext().ensureActive()
    val request = acquire()
    val result = try {
        runUntilLost(request.await(), block)
    } catch (failure: Throwable) {
        // A cancelled await() drops a lease that has already been granted, so only the request knows if there is one.
        request.cancel(false)
        if (!request.isCompletedExceptionally) {
            val ofRelease = runCatching { request.join().closeAsync().awaitEvenIfCancelled() }.exceptionOrNull()
            if (ofRelease != null && failure !is LeaseLostException) {
                failure.addSuppressed(ofRelease)
            }
        }
        throw failure
    }
    request.join().closeAsync().awaitEvenIfCancelled()
    return result
}

/** Runs the block as the task of an asynchronous call, which takes the lease, records the run and releases the lease. */
internal suspend fun runTask(
    block: suspend CoroutineScope.(Lease) -> Unit,
    call: (task: (Lease) -> CompletionStage<*>) -> CompletableFuture<Job.Outcome>,
): Job.Outcome {
    currentCoroutineContext().ensureActive()
    val granted = CompletableFuture<Lease?>()
    val finished = CompletableFuture<Unit>()
    val outcome = call { lease -> finished.also { granted.complete(lease) } }
    outcome.whenComplete { _, _ -> granted.complete(null) }
    try {
        granted.await()?.let { lease -> runUntilLost(lease, block) }
    } catch (failure: Throwable) {
        // A task that starts after this has failed already, and gives its lease back at once.
        finished.completeExceptionally(failure)
        if (granted.cancel(false)) {
            outcome.cancel(false)
        } else {
            runCatching { outcome.awaitEvenIfCancelled() }
        }
        throw failure
    }
    finished.complete(Unit)
    return outcome.awaitEvenIfCancelled()
}

/** A loss cancels the block. The caller gets the loss itself, because a cancellation would end it in silence. */
private suspend fun <T> runUntilLost(lease: Lease, block: suspend CoroutineScope.(Lease) -> T): T {
    val lost = AtomicReference<LeaseLostException?>()
    try {
        return leaseScope(lease) {
            lease.onLost { loss ->
                val cause = LeaseLostException(loss)
                lost.set(cause)
                cancel(CancellationException(cause.message, cause))
            }
            lease.checkValid()
            block(lease)
        }
    } catch (cancellation: CancellationException) {
        throw lost.get()?.takeIf { currentCoroutineContext().isActive } ?: cancellation
    }
}

internal suspend fun <T> CompletableFuture<T>.awaitEvenIfCancelled(): T = withContext(NonCancellable) { await() }
