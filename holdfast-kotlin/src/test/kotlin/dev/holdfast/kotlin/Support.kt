package dev.holdfast.kotlin

import dev.holdfast.Holdfast
import dev.holdfast.memory.MemoryControl
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import org.assertj.core.api.Assertions.assertThat
import java.util.UUID
import kotlin.time.Duration.Companion.seconds

val WAIT = 60.seconds

fun test(body: suspend CoroutineScope.() -> Unit) = runBlocking { withTimeout(WAIT, body) }

suspend fun until(condition: () -> Boolean) {
    while (!condition()) delay(2)
}

inline fun <reified E : Throwable> failureOf(action: () -> Unit): E {
    val failure = runCatching(action).exceptionOrNull()
    assertThat(failure).isInstanceOf(E::class.java)
    return failure as E
}

fun Throwable.causes() = generateSequence(this) { it.cause }.toList()

/** A client on a store in memory, and a second one that plays another instance. */
open class Clients : AutoCloseable {
    private val uri = "memory:${UUID.randomUUID()}"
    val holdfast: Holdfast = Holdfast.connect(uri)
    val other: Holdfast = Holdfast.connect(uri)
    val store: MemoryControl = MemoryControl.of(holdfast)

    fun isLocked(name: String) = other.getMutex(name).holder().isPresent

    fun waiters(name: String) = other.admin().inspect(name).waiters().size

    override fun close() {
        holdfast.close()
        other.close()
    }
}

/** Work that runs until it is cancelled, and then cleans up until it may end. */
class Work(cleansUpAtOnce: Boolean = true) {
    val started = CompletableDeferred<Unit>()
    val cancelled = CompletableDeferred<CancellationException>()
    val mayEnd = CompletableDeferred<Unit>().apply { if (cleansUpAtOnce) complete(Unit) }

    suspend fun run(): Nothing {
        started.complete(Unit)
        try {
            awaitCancellation()
        } catch (cancellation: CancellationException) {
            cancelled.complete(cancellation)
            withContext(NonCancellable) { withTimeout(WAIT) { mayEnd.await() } }
            throw cancellation
        }
    }
}
