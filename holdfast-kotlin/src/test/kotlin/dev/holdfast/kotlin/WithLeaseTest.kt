package dev.holdfast.kotlin

import dev.holdfast.LeaseLoss
import dev.holdfast.LeaseLostException
import dev.holdfast.LockTimeoutException
import dev.holdfast.StoreUnavailableException
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.TimeoutCancellationException
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancel
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.isActive
import kotlinx.coroutines.launch
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.awaitility.Awaitility.await
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.fail
import java.io.IOException
import kotlin.time.Duration

class WithLeaseTest : Clients() {
    private val mutex = holdfast.getMutex("a")

    @AfterEach
    override fun close() = super.close()

    @Test
    fun `the block runs under the lease in the caller's context, and its result comes after the release`() = test {
        val caller = Thread.currentThread()

        val lease = mutex.withLease(WAIT) { lease ->
            yield()
            assertThat(Thread.currentThread()).isSameAs(caller)
            assertThat(isLocked("a")).isTrue()
            lease
        }

        assertThat(lease.isValid).isFalse()
        assertThat(isLocked("a")).isFalse()
        assertThat(mutex.withLease<String?>(java.time.Duration.ZERO) { null }).isNull()
    }

    @Test
    fun `it serves every kind of leasable`() = test {
        val kinds = listOf(
            holdfast.getSemaphore("a", 2),
            holdfast.getReadWriteLock("a").readSide(),
            holdfast.getMultiLock(listOf("a", "b")),
            mutex.ownedBy("me"),
        )

        for (leasable in kinds) {
            assertThat(leasable.withLease(Duration.INFINITE) { it.isValid }).isTrue()
            assertThat(other.admin().inspect("a").holders()).isEmpty()
        }
    }

    @Test
    fun `the lease is held until the coroutines that the block launches have ended`() = test {
        val mayEnd = CompletableDeferred<Unit>()
        val returned = CompletableDeferred<Unit>()
        val call = launch {
            mutex.withLease {
                launch { mayEnd.await() }
                returned.complete(Unit)
            }
        }
        returned.await()

        assertThat(isLocked("a")).isTrue()
        mayEnd.complete(Unit)
        call.join()
        assertThat(isLocked("a")).isFalse()
    }

    @Test
    fun `the block does not run if the lock is busy, the store is away or the wait is wrong`() = test {
        store.holdElsewhere("a")

        failureOf<LockTimeoutException> { mutex.withLease(Duration.ZERO) { fail("ran") } }
        failureOf<LockTimeoutException> { mutex.withLease(-Duration.INFINITE) { fail("ran") } }
        failureOf<IllegalArgumentException> { mutex.withLease(java.time.Duration.ofDays(99_999)) { fail("ran") } }
        store.setReachable(false)
        failureOf<StoreUnavailableException> { mutex.withLease(Duration.ZERO) { fail("ran") } }
    }

    @Test
    fun `the block's failure comes after the release`() = test {
        failureOf<IOException> { mutex.withLease { throw IOException() } }
        failureOf<TimeoutCancellationException> { mutex.withLease { withTimeout(1) { awaitCancellation() } } }

        assertThat(isLocked("a")).isFalse()
    }

    @Test
    fun `a cancelled caller does not ask`() = test {
        store.setReachable(false)

        launch {
            cancel()
            failureOf<CancellationException> { mutex.withLease(Duration.ZERO) { fail("ran") } }
        }.join()
    }

    @Test
    fun `a cancellation withdraws the wait`() = test {
        store.holdElsewhere("a")
        val call = launch { mutex.withLease { fail("ran") } }
        until { waiters("a") == 1 }

        call.cancelAndJoin()

        until { waiters("a") == 0 }
    }

    @Test
    fun `a cancellation between the grant and the resumption releases the lease`() = test {
        val holder = other.getMutex("a").acquire()
        val call = launch(start = CoroutineStart.UNDISPATCHED) { mutex.withLease { fail("ran") } }
        holder.close()
        // This blocks the only thread, so the caller cannot resume.
        await().until { isLocked("a") }

        call.cancelAndJoin()

        until { !isLocked("a") }
    }

    @Test
    fun `a cancelled block keeps the lease until it has cleaned up`() = test {
        val work = Work(cleansUpAtOnce = false)
        val call = launch { mutex.withLease { work.run() } }
        work.started.await()

        call.cancel()
        work.cancelled.await()

        assertThat(isLocked("a")).isTrue()
        work.mayEnd.complete(Unit)
        call.join()
        assertThat(isLocked("a")).isFalse()
    }

    @Test
    fun `a loss cancels the block with the loss as its cause, and the caller gets the loss`() = test {
        val work = Work()
        val call = async { failureOf<LeaseLostException> { mutex.withLease { work.run() } }.takeIf { isActive } }
        work.started.await()

        store.forceRelease("a")

        assertThat(work.cancelled.await().causes()).hasAtLeastOneElementOfType(LeaseLostException::class.java)
        assertThat(call.await()?.loss()?.reason()).isEqualTo(LeaseLoss.Reason.REVOKED)
    }

    @Test
    fun `a block that ignores the loss cannot pass for a success`() = test {
        failureOf<LeaseLostException> { mutex.withLease { store.forceRelease("a") } }
        failureOf<LeaseLostException> { mutex.withLease { store.delete("a") } }
    }

    @Test
    fun `the block's own failure stays primary after a loss`() = test {
        val failure = failureOf<IOException> {
            mutex.withLease {
                store.forceRelease("a")
                throw IOException()
            }
        }

        assertThat(failure.suppressed).hasOnlyElementsOfType(LeaseLostException::class.java).hasSize(1)
    }

    @Test
    fun `the loss of an outer lease releases the inner one, and is told as the outer's`() = test {
        val failure = failureOf<LeaseLostException> {
            mutex.withLease {
                holdfast.getMutex("b").withLease {
                    store.forceRelease("a")
                    awaitCancellation()
                }
            }
        }

        assertThat(failure.loss().name()).isEqualTo("a")
        assertThat(isLocked("b")).isFalse()
    }

    @Test
    fun `closing the client ends the block and the waits`() = test {
        val work = Work()
        val running = async { failureOf<LeaseLostException> { mutex.withLease { work.run() } } }
        work.started.await()
        val waiting = launch(start = CoroutineStart.UNDISPATCHED) {
            assertThat(failureOf<IllegalStateException> { mutex.withLease { fail("ran") } })
                .isNotInstanceOf(CancellationException::class.java)
        }

        holdfast.close()

        assertThat(running.await().loss().reason()).isEqualTo(LeaseLoss.Reason.CLIENT_CLOSED)
        waiting.join()
    }
}
