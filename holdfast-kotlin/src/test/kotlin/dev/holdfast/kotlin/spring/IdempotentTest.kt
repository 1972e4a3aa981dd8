package dev.holdfast.kotlin.spring

import dev.holdfast.LeaseLostException
import dev.holdfast.LockTimeoutException
import dev.holdfast.kotlin.Clients
import dev.holdfast.kotlin.Work
import dev.holdfast.kotlin.failureOf
import dev.holdfast.kotlin.spring.ReactiveTransactionTest.Ledger
import dev.holdfast.kotlin.spring.ReactiveTransactionTest.Manager
import dev.holdfast.kotlin.spring.ReactiveTransactionTest.Transactions
import dev.holdfast.kotlin.test
import dev.holdfast.kotlin.until
import dev.holdfast.spring.AlreadyDoneException
import dev.holdfast.spring.Idempotent
import dev.holdfast.spring.WithLock
import kotlinx.coroutines.TimeoutCancellationException
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.collect
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.launch
import kotlinx.coroutines.withTimeout
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.fail
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.EnumSource
import org.springframework.stereotype.Service
import org.springframework.transaction.annotation.Transactional
import java.io.IOException

class IdempotentTest : Clients() {
    private val app = App(holdfast, Payments::class, Ledger::class, Manager::class, Transactions::class)
    private val payments = app.bean<Payments>()

    enum class Way(val pay: suspend Payments.(suspend () -> Unit) -> Unit) {
        SUSPENDING({ suspending(1, it) }),
        FLOW({ flowing(1, it).collect() }),
        LOCKED_AND_TRANSACTIONAL({ transactional(1, it) }),
        TRANSACTIONAL_FLOW({ transactionalFlow(1, it).collect() }),
    }

    @AfterEach
    override fun close() {
        app.close()
        super.close()
    }

    @ParameterizedTest
    @EnumSource
    fun `only a success is remembered`(way: Way) = test {
        failureOf<IOException> { way.pay(payments) { throw IOException() } }
        failureOf<TimeoutCancellationException> { way.pay(payments) { withTimeout(1) { awaitCancellation() } } }
        failureOf<LeaseLostException> {
            way.pay(payments) {
                store.forceRelease("payment:1")
                awaitCancellation()
            }
        }

        assertRunsOnce(way)
    }

    @ParameterizedTest
    @EnumSource
    fun `a cancelled call is not remembered even if it swallows that, and shuts duplicates out until it ends`(
        way: Way,
    ) = test {
        val work = Work(cleansUpAtOnce = false)
        val call = launch { way.pay(payments) { runCatching { work.run() } } }
        work.started.await()

        call.cancelAndJoin()
        work.cancelled.await()

        failureOf<LockTimeoutException> { way.pay(payments) { fail("ran") } }
        work.mayEnd.complete(Unit)
        assertRunsOnce(way)
    }

    @Test
    fun `a flow that is not collected to its end is not remembered`() = test {
        payments.flowing(1) {}.first()

        assertRunsOnce(Way.FLOW)
    }

    @Test
    fun `a call is not remembered if the transaction around it rolls back`() = test {
        failureOf<IllegalArgumentException> {
            app.bean<Ledger>().required {
                payments.suspending(1) {}
                throw IllegalArgumentException()
            }
        }

        assertRunsOnce(Way.SUSPENDING)
    }

    @Test
    fun `a skipped duplicate returns null`() = test {
        assertThat(listOf(payments.skipping(1), payments.skipping(1), payments.skipping(2))).containsExactly(1, null, 2)
    }

    private suspend fun assertRunsOnce(way: Way) {
        until { !isLocked("payment:1") }
        var runs = 0

        way.pay(payments) { runs++ }
        failureOf<AlreadyDoneException> { way.pay(payments) { runs++ } }

        assertThat(runs).isOne()
    }

    @Service
    class Payments {
        @Idempotent(name = "payment", key = ["#id"])
        suspend fun suspending(id: Int, work: suspend () -> Unit) = work()

        @Idempotent(name = "payment", key = ["#id"])
        fun flowing(id: Int, work: suspend () -> Unit) = flow { emit(work()) }

        @Transactional
        @WithLock(name = "account")
        @Idempotent(name = "payment", key = ["#id"])
        suspend fun transactional(id: Int, work: suspend () -> Unit) = work()

        @Transactional
        @Idempotent(name = "payment", key = ["#id"])
        fun transactionalFlow(id: Int, work: suspend () -> Unit) = flow { emit(work()) }

        @Idempotent(name = "payment", key = ["#id"], skipIfDone = true)
        suspend fun skipping(id: Int): Int? = id
    }
}
