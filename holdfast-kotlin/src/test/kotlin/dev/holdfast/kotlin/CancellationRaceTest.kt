package dev.holdfast.kotlin

import dev.holdfast.Holdfast
import dev.holdfast.Lease
import dev.holdfast.internal.EngineAccess
import dev.holdfast.kotlin.spring.App
import dev.holdfast.spring.CurrentLease
import dev.holdfast.spring.WithLock
import dev.holdfast.testkit.redis.RedisServer
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.flow.collect
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.future.await
import kotlinx.coroutines.launch
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.awaitility.Awaitility.await
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import java.time.Duration
import java.time.Instant
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.ConcurrentLinkedQueue
import java.util.concurrent.atomic.AtomicInteger
import kotlin.random.Random

/** Calls on a real Redis, each cancelled at a random moment. The lease is too long for its expiry to hide a leak. */
class CancellationRaceTest {
    private val redis = RedisServer.start()
    private val holdfast = Holdfast.builder().uri(redis.uri()).leaseTime(Duration.ofHours(1)).build()
    private val started = AtomicInteger()
    private val finished = AtomicInteger()
    private val faults = ConcurrentLinkedQueue<String>()
    private val inside = ConcurrentHashMap.newKeySet<String>()

    @AfterEach
    fun close() {
        holdfast.close()
        redis.close()
    }

    /** This shows that the race reaches the moment that matters. */
    @Test
    fun `awaiting the future leaks leases`() {
        // A dropped future is released once it is collected, which would hide the leak by chance.
        val requests = ConcurrentLinkedQueue<Any>()

        race(2_000) { call -> holdfast.getMutex("m$call").acquireAsync().also(requests::add).await().use { work(it) } }

        println("${held().size} of ${requests.size} are still held")
        await().during(Duration.ofMillis(300)).until { held().isNotEmpty() }
    }

    @Test
    fun `ten thousand cancellations leave nothing held`() {
        // Half have a name of their own, which no later call could clear up, and half contend.
        race(10_000) { call -> holdfast.getMutex("m${if (call % 2 == 0) call else call % 8}").withLease { work(it) } }

        assertNothingHeld()
    }

    @Test
    fun `cancelled multi-locks and jobs leave nothing held`() {
        race(1_000) { call ->
            when (call % 2) {
                0 -> holdfast.getMultiLock(listOf("a$call", "b$call")).withLease(WAIT) { work(it) }
                else -> holdfast.getJob("j$call").withLease(Instant.EPOCH) { work(it) }
            }
        }

        assertNothingHeld()
    }

    @Test
    fun `a key is remembered exactly if its call returned`() {
        val calls = ConcurrentHashMap<Int, Boolean>()

        race(1_000) { call ->
            calls[call] = false
            holdfast.getOnce("o$call").withLease { work(it) }
            calls[call] = true
        }

        assertNothingHeld()
        assertThat(calls.keys.associateWith { holdfast.getOnce("o$it").forget() }).isEqualTo(calls)
    }

    @Test
    fun `cancelled annotated functions leave nothing held, and never run unlocked`() {
        App(holdfast, Locked::class).use { app ->
            val bean = app.bean<Locked>()

            race(2_000) { call ->
                val work = suspend { work(CurrentLease.get()) }
                if (call % 2 == 0) bean.suspending(call % 32, work) else bean.flowing(call % 32, work).collect()
            }

            assertNothingHeld()
        }
    }

    private suspend fun work(lease: Lease) {
        started.incrementAndGet()
        if (!inside.add(lease.name())) faults += "two are inside ${lease.name()}"
        try {
            repeat(3) { yield() }
            finished.incrementAndGet()
        } finally {
            inside.remove(lease.name())
            if (!lease.isValid) faults += "$lease ended before its work"
        }
    }

    /** Goes on until so many calls were cancelled. Each racer adapts its delays to how long a call takes. */
    private fun race(cancellations: Int, call: suspend (Int) -> Unit) = test {
        val calls = AtomicInteger()
        val cancelled = AtomicInteger()
        coroutineScope {
            repeat(16) { seed ->
                launch(Dispatchers.Default) {
                    val random = Random(seed)
                    var longest = 1_000_000L
                    while (cancelled.get() < cancellations || finished.get() == 0) {
                        val racer = launch(start = CoroutineStart.UNDISPATCHED) { call(calls.getAndIncrement()) }
                        val end = System.nanoTime() + random.nextLong(longest)
                        while (racer.isActive && System.nanoTime() < end) yield()
                        racer.cancelAndJoin()
                        if (racer.isCancelled) cancelled.incrementAndGet()
                        longest = if (racer.isCancelled) longest + longest / 16 else maxOf(1_000, longest * 3 / 4)
                    }
                }
            }
        }
        println("$calls calls, $cancelled cancelled, $started started, $finished finished")
        assertThat(started.get()).`as`("blocks that started").isLessThan(calls.get()).isGreaterThan(finished.get())
    }

    private fun held() = holdfast.admin().list("*", 1_000).locks()

    private fun assertNothingHeld() {
        await().atMost(Duration.ofSeconds(30)).untilAsserted {
            assertThat((holdfast as EngineAccess).namesInUse()).isZero()
            assertThat(held()).isEmpty()
        }
        assertThat(faults).isEmpty()
    }

    open class Locked {
        @WithLock(name = "s", key = ["#key"], waitFor = "1m")
        open suspend fun suspending(key: Int, work: suspend () -> Unit) = work()

        @WithLock(name = "s", key = ["#key"], waitFor = "1m")
        open fun flowing(key: Int, work: suspend () -> Unit) = flow { emit(work()) }
    }
}
