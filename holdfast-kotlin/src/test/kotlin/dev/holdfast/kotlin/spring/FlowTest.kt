package dev.holdfast.kotlin.spring

import dev.holdfast.LeaseLostException
import dev.holdfast.kotlin.Clients
import dev.holdfast.kotlin.Work
import dev.holdfast.kotlin.causes
import dev.holdfast.kotlin.failureOf
import dev.holdfast.kotlin.test
import dev.holdfast.kotlin.until
import dev.holdfast.spring.CurrentLease
import dev.holdfast.spring.WithLock
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.collect
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.flowOn
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.single
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.springframework.stereotype.Service
import java.io.IOException

class FlowTest : Clients() {
    private val app = App(holdfast, Feeds::class)
    private val feeds = app.bean<Feeds>()
    private val token = flow { emit(CurrentLease.get().token()) }

    @AfterEach
    override fun close() {
        app.close()
        super.close()
    }

    @Test
    fun `each collection takes the lock anew`() = test {
        val flow = feeds.locked("x", token.flowOn(Dispatchers.IO))
        assertThat(isLocked("a:x")).isFalse()

        assertThat(flow.single()).isLessThan(flow.single())
        assertThat(isLocked("a:x")).isFalse()
    }

    @Test
    fun `the collector gets every element, nulls too, while the lock is held`() = test {
        val seen = feeds.locked("x", flowOf(1, null, 3)).map {
            repeat(10) { yield() }
            it to isLocked("a:x")
        }

        assertThat(seen.toList()).containsExactly(1 to true, null to true, 3 to true)
    }

    @Test
    fun `a flow inside it re-enters`() = test {
        val nested = flow { emit(token.single() == feeds.locked("x", token).single()) }

        assertThat(feeds.locked("x", nested).single()).isTrue()
    }

    @Test
    fun `a failure of the flow or of the collector, and an early end, release the lock`() = test {
        failureOf<IOException> { feeds.locked("x", flow<Int> { throw IOException() }).collect() }
        assertThat(isLocked("a:x")).isFalse()

        failureOf<IOException> { feeds.locked("x", flowOf(1, 2)).collect { throw IOException() } }
        assertThat(feeds.locked("x", flowOf(1, 2)).first()).isEqualTo(1)
        until { !isLocked("a:x") }
    }

    @Test
    fun `a cancelled flow keeps the lock until it has cleaned up`() = test {
        val work = Work(cleansUpAtOnce = false)
        val call = launch { feeds.locked("x", flow<Int> { work.run() }).collect() }
        work.started.await()

        call.cancelAndJoin()
        work.cancelled.await()

        assertThat(isLocked("a:x")).isTrue()
        work.mayEnd.complete(Unit)
        until { !isLocked("a:x") }
    }

    @Test
    fun `a loss cancels a flow that is silent, and the collector gets the loss`() = test {
        val work = Work()
        val call = async { failureOf<LeaseLostException> { feeds.locked("x", flow<Int> { work.run() }).collect() } }
        work.started.await()

        store.forceRelease("a:x")

        assertThat(work.cancelled.await().causes()).hasAtLeastOneElementOfType(LeaseLostException::class.java)
        call.await()
    }

    @Test
    fun `no element comes after a loss`() = test {
        val seen = mutableListOf<Int>()

        failureOf<LeaseLostException> {
            feeds.locked("x", flowOf(1, 2, 3)).collect {
                seen += it
                store.forceRelease("a:x")
            }
        }

        assertThat(seen).containsExactly(1)
    }

    @Test
    fun `a skipped flow is empty`() = test {
        store.holdElsewhere("b")

        assertThat(feeds.skipping().toList()).isEmpty()
    }

    @Test
    fun `a suspending function's flow is locked until its end`() = test {
        val flow = feeds.suspending(flow { repeat(2) { emit(isLocked("b")) } })

        assertThat(flow.toList()).containsExactly(true, true)
        assertThat(isLocked("b")).isFalse()
    }

    @Service
    class Feeds {
        @WithLock(name = "a", key = ["#key"], waitFor = "1m")
        fun <T> locked(key: String, work: Flow<T>) = work

        @WithLock(name = "b", skipIfBusy = true)
        fun skipping() = flowOf(1)

        @WithLock(name = "b")
        suspend fun suspending(work: Flow<Boolean>) = work.also { CurrentLease.get().checkValid() }
    }
}
