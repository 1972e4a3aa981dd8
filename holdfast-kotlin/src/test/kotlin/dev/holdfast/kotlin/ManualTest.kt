package dev.holdfast.kotlin

import dev.holdfast.Job
import dev.holdfast.kotlin.spring.App
import dev.holdfast.spring.CurrentLease
import dev.holdfast.spring.WithLock
import dev.holdfast.testkit.sql.SqlProduct
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.asFlow
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.springframework.jdbc.core.JdbcTemplate
import org.springframework.jdbc.datasource.DataSourceTransactionManager
import org.springframework.jdbc.datasource.DriverManagerDataSource
import org.springframework.stereotype.Service
import org.springframework.transaction.support.TransactionTemplate
import java.io.File
import java.time.Instant
import kotlin.time.Duration.Companion.hours
import kotlin.time.Duration.Companion.seconds
import kotlin.time.toJavaDuration

/** The examples of the Kotlin page, word for word. */
class ManualTest : Clients() {
    private val stock = Stock()
    private val payments = Outbox()
    private val reports = Outbox()

    @AfterEach
    override fun close() = super.close()

    @Test
    fun `every example of the page is in this file`() {
        val here = File("src/test/kotlin/dev/holdfast/kotlin/ManualTest.kt").readText()
        val examples = Regex("(?s)```kotlin\n(.*?)```").findAll(File("../docs/kotlin.md").readText()).toList()

        assertThat(examples).isNotEmpty()
        examples.forEach { assertThat(here).containsIgnoringWhitespaces(it.groupValues[1]) }
    }

    suspend fun sell(sku: String): Int = holdfast.getMutex("stock:$sku").withLease(5.seconds) { lease ->
        val remaining = stock.count(sku) - 1
        stock.save(sku, remaining, lease.token())
        remaining
    }

    @Test
    fun `sales under withLease lose no update`() = test {
        coroutineScope { repeat(9) { launch { sell("A1") } } }

        assertThat(sell("A1")).isZero()
    }

    suspend fun report(now: Instant): Job.Outcome {
        val tick = Job.tickAt(now, 1.hours.toJavaDuration())
        return holdfast.getJob("report").withLease(tick) { reports.send() }
    }

    @Test
    fun `the report is sent once in an hour`() = test {
        assertThat(report(Instant.parse("2030-01-01T10:00:00Z"))).isEqualTo(Job.Outcome.RAN)
        assertThat(report(Instant.parse("2030-01-01T10:59:00Z"))).isEqualTo(Job.Outcome.ALREADY_DONE)
        assertThat(reports.sent).isOne()
    }

    suspend fun pay(id: String): Job.Outcome = holdfast.getOnce("payment:$id").withLease { payments.send() }

    @Test
    fun `a payment is sent once`() = test {
        assertThat(listOf(pay("1"), pay("1"))).containsExactly(Job.Outcome.RAN, Job.Outcome.ALREADY_DONE)
        assertThat(payments.sent).isOne()
    }

    @Service
    class Shop(private val stock: Stock) {
        @WithLock(name = "stock", key = ["#sku"])
        suspend fun sell(sku: String) {
            stock.save(sku, stock.count(sku) - 1, CurrentLease.get().token())
        }

        @WithLock(name = "stocktaking", skipIfBusy = true)
        fun counts(skus: List<String>): Flow<Int> = skus.asFlow().map(stock::count)
    }

    @Test
    fun `sales under the annotation lose no update`() = test {
        App(holdfast, Shop::class, Stock::class).use { app ->
            val shop = app.bean<Shop>()

            coroutineScope { repeat(7) { launch { shop.sell("A1") } } }

            assertThat(shop.counts(listOf("A1", "B2")).toList()).containsExactly(3, 10)
        }
    }

    @Service
    class DatabaseShop {
        private val source = DriverManagerDataSource(SqlProduct.POSTGRESQL.newDatabase().url())
        private val transactions = TransactionTemplate(DataSourceTransactionManager(source))
        val jdbc = JdbcTemplate(source)

        @WithLock(name = "stock", key = ["#sku"])
        suspend fun sell(sku: String) = withContext(Dispatchers.IO) {
            transactions.executeWithoutResult {
                jdbc.update("UPDATE stock SET remaining = remaining - 1 WHERE sku = ?", sku)
            }
        }
    }

    @Test
    fun `a sale in a transaction commits`() = test {
        App(holdfast, DatabaseShop::class).use { app ->
            val shop = app.bean<DatabaseShop>()
            shop.jdbc.execute("CREATE TABLE stock (sku TEXT, remaining INT); INSERT INTO stock VALUES ('A1', 10)")

            shop.sell("A1")

            assertThat(shop.jdbc.queryForMap("SELECT remaining FROM stock")).containsEntry("remaining", 9)
        }
    }

    /** It suspends between a read and the write, so that sales without a lock would lose updates. */
    class Stock {
        private val counts = HashMap<String, Int>()
        private var highestToken = 0L

        suspend fun count(sku: String) = counts.getOrDefault(sku, 10).also { yield() }

        fun save(sku: String, count: Int, token: Long) {
            check(token > highestToken)
            highestToken = token
            counts[sku] = count
        }
    }

    class Outbox {
        var sent = 0

        fun send() = sent++
    }
}
