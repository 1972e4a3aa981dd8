package dev.holdfast.kotlin.spring

import dev.holdfast.ConfigurationException
import dev.holdfast.LeaseLostException
import dev.holdfast.kotlin.Clients
import dev.holdfast.kotlin.failureOf
import dev.holdfast.kotlin.test
import dev.holdfast.kotlin.withLease
import dev.holdfast.spring.CurrentLease
import dev.holdfast.spring.WithLock
import dev.holdfast.spring.autoconfigure.HoldfastAutoConfiguration
import dev.holdfast.spring.autoconfigure.HoldfastFenceAutoConfiguration
import dev.holdfast.testkit.sql.SqlProduct
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.collect
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.fail
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource
import org.springframework.context.annotation.Bean
import org.springframework.jdbc.core.JdbcTemplate
import org.springframework.jdbc.datasource.DataSourceTransactionManager
import org.springframework.jdbc.datasource.DriverManagerDataSource
import org.springframework.stereotype.Service
import org.springframework.transaction.annotation.EnableTransactionManagement
import org.springframework.transaction.annotation.Transactional
import java.time.Instant
import java.util.concurrent.CompletableFuture
import java.util.concurrent.TimeUnit
import javax.sql.DataSource
import kotlin.coroutines.AbstractCoroutineContextElement
import kotlin.coroutines.Continuation
import kotlin.coroutines.ContinuationInterceptor
import kotlin.coroutines.CoroutineContext
import kotlin.coroutines.EmptyCoroutineContext
import kotlin.coroutines.startCoroutine

/** On PostgreSQL. The store forgets the grant without telling its holder, so only the fence can stop the stale write. */
class FenceTest : Clients() {
    private val app = App(
        holdfast,
        Database::class,
        Shop::class,
        HoldfastAutoConfiguration::class,
        HoldfastFenceAutoConfiguration::class,
        properties = mapOf("holdfast.fence.enabled" to true, "holdfast.shutdown-grace" to "0s"),
    )
    private val shop = app.bean<Shop>()
    private val jdbc = JdbcTemplate(app.bean<DataSource>()).apply {
        execute("CREATE TABLE stock (remaining INT); INSERT INTO stock VALUES (10)")
    }

    @AfterEach
    override fun close() {
        app.close()
        super.close()
    }

    @ParameterizedTest
    @ValueSource(strings = ["suspending", "flow", "withLease", "job", "function in withLease", "withLease in function"])
    fun `a stale holder's transaction is refused on any thread`(way: String) = test {
        val work: suspend () -> Unit = {
            withContext(Dispatchers.IO) { shop.inTransaction(::sell) }
            sellAsNextHolder()
            withContext(Dispatchers.IO) { shop.inTransaction(::sell) }
        }

        failureOf<LeaseLostException> {
            when (way) {
                "suspending" -> shop.locked("a", work)
                "flow" -> shop.flowing(work).collect()
                "withLease" -> holdfast.getMutex("lock:a").withLease { work() }
                "job" -> holdfast.getJob("lock:a").withLease(Instant.EPOCH) { work() }
                "function in withLease" -> holdfast.getMutex("lock:a").withLease { shop.locked("b", work) }
                else -> shop.locked("a") { holdfast.getMutex("b").withLease { work() } }
            }
        }

        assertThat(remaining()).isEqualTo(8)
    }

    @ParameterizedTest
    @ValueSource(strings = ["withLease", "withLease, intercepted", "suspending", "suspending, intercepted"])
    fun `a coroutine with no dispatcher is still fenced after a suspension`(way: String) {
        val work: suspend () -> Unit = {
            delay(20)
            sellAsNextHolder()
            shop.inTransaction(::sell)
        }

        failureOf<LeaseLostException> {
            runIn(if ("intercepted" in way) PlainInterceptor else EmptyCoroutineContext) {
                if ("withLease" in way) holdfast.getMutex("lock:a").withLease { work() } else shop.locked("a", work)
            }
        }

        assertThat(remaining()).isEqualTo(9)
    }

    @ParameterizedTest
    @ValueSource(strings = ["suspending in method", "flow in method", "suspending in runWith", "flow in runWith"])
    fun `runBlocking does not hide the lease of the code around it`(way: String) {
        val work: suspend () -> Unit = {
            withContext(Dispatchers.IO) { shop.inTransaction(::sell) }
            sellAsNextHolder()
            withContext(Dispatchers.IO) { shop.inTransaction(::sell) }
        }
        val inner = {
            runBlocking {
                if ("flow" in
                    way
                ) {
                    shop.flowingUnderB(work).collect()
                } else {
                    shop.locked("b", work)
                }
            }
        }

        failureOf<LeaseLostException> {
            if ("method" in way) {
                shop.blocking(inner)
            } else {
                holdfast.getMutex("lock:a").acquireAsync().join().use { CurrentLease.runWith(it, inner) }
            }
        }

        assertThat(remaining()).isEqualTo(8)
    }

    @Test
    fun `a block inside a running transaction fences it from there on`() {
        failureOf<LeaseLostException> {
            shop.inTransaction {
                runBlocking {
                    holdfast.getMutex("lock:a").withLease {
                        sell()
                        store.delete("lock:a")
                        // The next holder evicts this transaction, which it could not do without the pin.
                        withContext(Dispatchers.IO) { sellAsNextHolder() }
                    }
                }
            }
        }

        assertThat(remaining()).isEqualTo(9)
    }

    @Test
    fun `a blocking transaction on the suspending function itself is refused`() = test {
        val refusal = failureOf<ConfigurationException> { shop.transactional { fail("ran") } }

        assertThat(refusal).hasMessageContainingAll("transactional", "blocking transaction manager")
        assertThat(isLocked("lock:a")).isFalse()
    }

    /** Starts a coroutine as `suspend fun main` does. */
    private fun runIn(context: CoroutineContext, body: suspend () -> Unit) {
        val result = CompletableFuture<Result<Unit>>()
        body.startCoroutine(Continuation(context) { result.complete(it) })
        result.get(60, TimeUnit.SECONDS).getOrThrow()
    }

    private fun sell() {
        jdbc.update("UPDATE stock SET remaining = remaining - 1")
    }

    private fun remaining(): Int? = jdbc.queryForObject("SELECT remaining FROM stock", Int::class.javaObjectType)

    /** On a thread that knows nothing of the first holder. */
    private fun sellAsNextHolder() {
        store.delete("lock:a")
        CompletableFuture.runAsync {
            other.getMutex("lock:a").acquire().use { CurrentLease.runWith(it) { shop.inTransaction(::sell) } }
        }.join()
    }

    private object PlainInterceptor :
        AbstractCoroutineContextElement(ContinuationInterceptor),
        ContinuationInterceptor {
        override fun <T> interceptContinuation(continuation: Continuation<T>) = continuation
    }

    @EnableTransactionManagement
    class Database {
        @Bean
        fun dataSource() = DriverManagerDataSource(SqlProduct.POSTGRESQL.newDatabase().url())

        @Bean
        fun transactionManager(source: DataSource) = DataSourceTransactionManager(source)
    }

    @Service
    class Shop {
        @WithLock(name = "lock", key = ["#key"])
        suspend fun locked(key: String, work: suspend () -> Unit) = work()

        @WithLock(name = "lock:a")
        fun flowing(work: suspend () -> Unit) = flow { emit(work()) }

        @WithLock(name = "lock:b")
        fun flowingUnderB(work: suspend () -> Unit) = flow { emit(work()) }

        @WithLock(name = "lock:a")
        fun blocking(work: () -> Unit) = work()

        @Transactional
        @WithLock(name = "lock:a")
        suspend fun transactional(work: () -> Unit) = work()

        @Transactional
        fun inTransaction(work: () -> Unit) = work()
    }
}
