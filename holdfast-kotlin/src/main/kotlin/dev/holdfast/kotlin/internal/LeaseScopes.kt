package dev.holdfast.kotlin.internal

import dev.holdfast.Lease
import dev.holdfast.spring.internal.advice.CoroutineLease
import kotlinx.coroutines.CoroutineDispatcher
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.withContext
import kotlin.coroutines.ContinuationInterceptor
import kotlin.coroutines.EmptyCoroutineContext

private val hasStarter = try {
    Class.forName("dev.holdfast.spring.CurrentLease")
    true
} catch (absent: ClassNotFoundException) {
    false
}

/** Runs the block in a scope of its own, in which the starter, if the application has it, knows of the lease. */
internal suspend fun <T> leaseScope(lease: Lease, block: suspend CoroutineScope.() -> T): T =
    if (hasStarter) Starter.leaseScope(lease, block) else withContext(EmptyCoroutineContext, block)

/** A class of its own, so that nothing of the starter is loaded without it. */
private object Starter {
    suspend fun <T> leaseScope(lease: Lease, block: suspend CoroutineScope.() -> T): T {
        val shown = CoroutineLease.showing(lease, currentCoroutineContext())
        try {
            if (currentCoroutineContext()[ContinuationInterceptor] is CoroutineDispatcher) {
                return withContext(shown, block)
            }
            // Only a dispatcher puts the lease back on the thread after a suspension. It takes two steps, because the
            // caller goes on in the block's last thread, and the lease must have left that by then.
            return withContext(Dispatchers.IO) { withContext(shown, block) }
        } finally {
            shown.cancelledWorkEnded().awaitEvenIfCancelled()
        }
    }
}
