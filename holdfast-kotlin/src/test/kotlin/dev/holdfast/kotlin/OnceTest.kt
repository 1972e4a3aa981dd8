package dev.holdfast.kotlin

import dev.holdfast.Job.Outcome
import dev.holdfast.LeaseLostException
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.launch
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.fail
import java.io.IOException

class OnceTest : Clients() {
    private val once = holdfast.getOnce("a")

    @AfterEach
    override fun close() = super.close()

    @Test
    fun `of many duplicates that wait, one runs`() = test {
        var runs = 0

        val outcomes = List(20) { call ->
            async {
                (if (call % 2 == 0) holdfast else other).getOnce("a").withLease(WAIT) {
                    yield()
                    runs++
                }
            }
        }.awaitAll()

        assertThat(runs).isOne()
        assertThat(outcomes).containsOnly(Outcome.RAN, Outcome.ALREADY_DONE).containsOnlyOnce(Outcome.RAN)
    }

    @Test
    fun `a failure and a loss are not remembered`() = test {
        failureOf<IOException> { once.withLease { throw IOException() } }
        failureOf<IOException> { once.withLease { launch { throw IOException() } } }
        failureOf<LeaseLostException> {
            once.withLease {
                store.forceRelease("a")
                awaitCancellation()
            }
        }

        assertThat(once.withLease {}).isEqualTo(Outcome.RAN)
    }

    @Test
    fun `a cancelled block is not remembered, and the duplicate that waits runs after its clean-up`() = test {
        val work = Work(cleansUpAtOnce = false)
        val call = launch { once.withLease { work.run() } }
        work.started.await()
        val duplicate = async { other.getOnce("a").withLease(WAIT) { assertThat(work.mayEnd.isCompleted).isTrue() } }

        call.cancel()
        work.cancelled.await()

        assertThat(once.withLease { fail("ran") }).isEqualTo(Outcome.RUNNING_ELSEWHERE)
        work.mayEnd.complete(Unit)
        assertThat(duplicate.await()).isEqualTo(Outcome.RAN)
    }

    @Test
    fun `a block that swallows its cancellation is not remembered`() = test {
        val work = Work()
        val call = launch { once.withLease { runCatching { work.run() } } }
        work.started.await()

        call.cancelAndJoin()

        assertThat(once.withLease {}).isEqualTo(Outcome.RAN)
    }
}
