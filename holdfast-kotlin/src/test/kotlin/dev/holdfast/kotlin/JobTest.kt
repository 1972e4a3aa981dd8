package dev.holdfast.kotlin

import dev.holdfast.Job.Outcome
import dev.holdfast.LeaseLostException
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.launch
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.fail
import java.io.IOException
import java.time.Instant
import kotlin.time.Duration

class JobTest : Clients() {
    private val job = holdfast.getJob("a")
    private val tick = Instant.parse("2030-01-01T00:00:00Z")

    @AfterEach
    override fun close() = super.close()

    @Test
    fun `a tick runs once, and a call may wait for the run that is under way`() = test {
        val started = CompletableDeferred<Unit>()
        val mayEnd = CompletableDeferred<Unit>()
        val first = async {
            job.withLease(tick) {
                started.complete(Unit)
                mayEnd.await()
            }
        }
        started.await()

        assertThat(other.getJob("a").withLease(tick) { fail("ran") }).isEqualTo(Outcome.RUNNING_ELSEWHERE)
        val next = async { other.getJob("a").withLease(tick.plusSeconds(1), Duration.INFINITE) { it.checkValid() } }
        until { waiters("a") == 1 }
        mayEnd.complete(Unit)

        assertThat(listOf(first.await(), next.await())).containsOnly(Outcome.RAN)
        assertThat(job.withLease(tick) { fail("ran") }).isEqualTo(Outcome.ALREADY_DONE)
    }

    @Test
    fun `a failure uses the tick up, and comes after the release`() = test {
        failureOf<IOException> { job.withLease(tick) { throw IOException() } }

        assertThat(isLocked("a")).isFalse()
        assertThat(job.withLease(tick) { fail("ran") }).isEqualTo(Outcome.ALREADY_DONE)
    }

    @Test
    fun `a cancelled run keeps the lease until it has cleaned up`() = test {
        val work = Work(cleansUpAtOnce = false)
        val call = launch { job.withLease(tick) { work.run() } }
        work.started.await()

        call.cancel()
        work.cancelled.await()

        assertThat(isLocked("a")).isTrue()
        work.mayEnd.complete(Unit)
        call.join()
        assertThat(isLocked("a")).isFalse()
    }

    @Test
    fun `a cancelled wait leaves the tick to others`() = test {
        val holder = other.getMutex("a").acquire()
        val call = launch { job.withLease(tick, WAIT) { fail("ran") } }
        until { waiters("a") == 1 }

        call.cancelAndJoin()

        until { waiters("a") == 0 }
        holder.close()
        assertThat(job.withLease(tick) {}).isEqualTo(Outcome.RAN)
    }

    @Test
    fun `a loss ends the run`() = test {
        failureOf<LeaseLostException> {
            job.withLease(tick) {
                store.forceRelease("a")
                awaitCancellation()
            }
        }
    }

    @Test
    fun `the engine's refusals reach the caller`() = test {
        failureOf<IllegalArgumentException> { job.withLease(Instant.MIN) { fail("ran") } }
        holdfast.close()
        failureOf<IllegalStateException> { job.withLease(tick) { fail("ran") } }
    }
}
