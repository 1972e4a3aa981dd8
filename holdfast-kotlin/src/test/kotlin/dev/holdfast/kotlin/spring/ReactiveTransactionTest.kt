package dev.holdfast.kotlin.spring

import dev.holdfast.Holdfast
import dev.holdfast.LeaseLostException
import dev.holdfast.kotlin.Clients
import dev.holdfast.kotlin.Work
import dev.holdfast.kotlin.failureOf
import dev.holdfast.kotlin.test
import dev.holdfast.kotlin.until
import dev.holdfast.spring.CurrentLease
import dev.holdfast.spring.WithLock
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.collect
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.springframework.stereotype.Service
import org.springframework.transaction.TransactionDefinition
import org.springframework.transaction.annotation.EnableTransactionManagement
import org.springframework.transaction.annotation.Transactional
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager
import org.springframework.transaction.reactive.GenericReactiveTransaction
import org.springframework.transaction.reactive.TransactionSynchronizationManager
import reactor.core.publisher.Mono
import java.util.concurrent.CopyOnWriteArrayList

/** Spring's reactive transactions, over a resource that notes whether the lock was held at each step. */
class ReactiveTransactionTest : Clients() {
    private val app = App(holdfast, Ledger::class, Manager::class, Transactions::class)
    private val ledger = app.bean<Ledger>()
    private val steps = app.bean<Manager>().steps

    @AfterEach
    override fun close() {
        app.close()
        super.close()
    }

    @Test
    fun `the lock surrounds the function's transaction`() = test {
        assertThat(ledger.both { CurrentLease.get().name() }).isEqualTo("a")
        assertThat(ledger.bothFlow(flow { emit(CurrentLease.get().name()) }).toList()).containsExactly("a")
        assertThat(ledger.bothFlow(flow { emit(null) }).toList()).containsExactly(null)

        assertThat(steps.chunked(2)).hasSize(3).containsOnly(listOf("begin locked", "commit locked"))
        assertThat(isLocked("a")).isFalse()
    }

    @Test
    fun `a loss rolls back the function's own transaction`() {
        assertRollsBack { ledger.both { store.forceRelease("a") } }
        assertRollsBack { ledger.bothFlow(flow<Int> { store.forceRelease("a") }).collect() }
    }

    @Test
    fun `a loss rolls back a transaction that the function begins, even if that cannot be cancelled`() {
        assertRollsBack {
            ledger.locked { withContext(NonCancellable) { ledger.required { store.forceRelease("a") } } }
        }
        assertRollsBack {
            ledger.locked {
                withContext(NonCancellable) { ledger.requiredFlow(flow<Int> { store.forceRelease("a") }).collect() }
            }
        }
    }

    @Test
    fun `a loss after the call rolls back the transaction around it`() = assertRollsBack {
        ledger.required {
            ledger.locked {}
            store.forceRelease("a")
        }
    }

    @Test
    fun `the release waits for the transaction around it, and later calls re-enter`() = test {
        val tokens = ledger.required { List(2) { ledger.locked { CurrentLease.get().token() } } }

        assertThat(tokens).containsOnly(tokens[0])
        assertThat(steps).containsExactly("begin free", "commit locked")
        assertThat(isLocked("a")).isFalse()
    }

    @Test
    fun `a cancellation rolls back under the lock, which is held until the function has cleaned up`() = test {
        for (flowing in listOf(false, true)) {
            steps.clear()
            val work = Work(cleansUpAtOnce = false)
            val call = launch {
                if (flowing) ledger.bothFlow(flow<Int> { work.run() }).collect() else ledger.both { work.run() }
            }
            work.started.await()

            call.cancel()
            work.cancelled.await()
            until { steps.size == 2 }

            assertThat(steps).containsExactly("begin locked", "rollback locked")
            assertThat(isLocked("a")).isTrue()
            work.mayEnd.complete(Unit)
            until { !isLocked("a") }
        }
    }

    private fun assertRollsBack(call: suspend () -> Unit) = test {
        steps.clear()
        failureOf<LeaseLostException> { call() }
        until { steps.size == 2 }
        assertThat(steps).endsWith("rollback free")
    }

    @EnableTransactionManagement
    class Transactions

    @Service
    class Ledger {
        @Transactional
        @WithLock(name = "a")
        suspend fun <T> both(work: suspend () -> T): T = work()

        @Transactional
        @WithLock(name = "a")
        fun <T> bothFlow(work: Flow<T>) = work.also { CurrentLease.get().checkValid() }

        @WithLock(name = "a")
        suspend fun <T> locked(work: suspend () -> T): T = work()

        @Transactional
        suspend fun <T> required(work: suspend () -> T): T = work()

        @Transactional
        fun <T> requiredFlow(work: Flow<T>) = work
    }

    class Manager(private val holdfast: Holdfast) : AbstractReactiveTransactionManager() {
        val steps = CopyOnWriteArrayList<String>()

        override fun doGetTransaction(context: TransactionSynchronizationManager) = Any()

        override fun doBegin(context: TransactionSynchronizationManager, handle: Any, rules: TransactionDefinition) =
            note("begin")

        override fun doCommit(context: TransactionSynchronizationManager, status: GenericReactiveTransaction) =
            note("commit")

        override fun doRollback(context: TransactionSynchronizationManager, status: GenericReactiveTransaction) =
            note("rollback")

        private fun note(step: String): Mono<Void> =
            Mono.fromRunnable { steps += step + if (holdfast.getLock("a").isLocked) " locked" else " free" }
    }
}
