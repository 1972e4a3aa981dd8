package dev.holdfast.kotlin.spring

import dev.holdfast.Lease
import dev.holdfast.LeaseLostException
import dev.holdfast.LockTimeoutException
import dev.holdfast.kotlin.Clients
import dev.holdfast.kotlin.Work
import dev.holdfast.kotlin.causes
import dev.holdfast.kotlin.failureOf
import dev.holdfast.kotlin.test
import dev.holdfast.kotlin.until
import dev.holdfast.kotlin.withLease
import dev.holdfast.spring.CurrentLease
import dev.holdfast.spring.WithLock
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.launch
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.reactor.mono
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.yield
import org.aopalliance.intercept.MethodInterceptor
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.fail
import org.springframework.aop.framework.Advised
import org.springframework.aop.framework.ProxyFactory
import org.springframework.stereotype.Service
import reactor.core.publisher.Mono
import java.io.IOException
import java.util.Optional
import kotlin.coroutines.Continuation
import kotlin.coroutines.intrinsics.startCoroutineUninterceptedOrReturn
import kotlin.time.Duration.Companion.milliseconds

class SuspendingTest : Clients() {
    private val app = App(holdfast, Shop::class, Greeter::class)
    private val shop = app.bean<Shop>()

    @AfterEach
    override fun close() {
        app.close()
        super.close()
    }

    @Test
    fun `the lock is held across suspensions, and the result comes after the release`() = test {
        val held = shop.locked {
            yield()
            isLocked("a")
        }

        assertThat(held).isTrue()
        assertThat(isLocked("a")).isFalse()
        assertThat(shop.locked<String?> { null }).isNull()
    }

    @Test
    fun `the function keeps its caller's context, and has its lease on every thread`() = test {
        val caller = Thread.currentThread()

        withContext(CoroutineName("mine")) {
            shop.locked {
                assertThat(currentCoroutineContext()[CoroutineName]?.name).isEqualTo("mine")
                assertThat(Thread.currentThread()).isSameAs(caller)
                assertThat(withContext(Dispatchers.IO) { CurrentLease.get().name() }).isEqualTo("a")
                assertThat(CurrentLease.get().name()).isEqualTo("a")
            }
        }

        failureOf<IllegalStateException> { CurrentLease.get() }
    }

    @Test
    fun `an unconfined caller does not put the function on a callback thread`() = test {
        val thread = withContext(Dispatchers.Unconfined) { shop.locked { Thread.currentThread().name } }

        assertThat(thread).startsWith("DefaultDispatcher")
    }

    @Test
    fun `another coroutine on the same thread has no lease, and does not re-enter`() = test {
        val work = Work()
        val call = launch { shop.locked { work.run() } }
        work.started.await()

        failureOf<IllegalStateException> { CurrentLease.get() }
        failureOf<LockTimeoutException> { shop.atOnce { fail("ran") } }
        failureOf<LockTimeoutException> { shop.blockingToken() }
        call.cancel()
    }

    @Test
    fun `a coroutine that only borrows the thread of a locked function does not re-enter`() = test {
        val signal = CompletableDeferred<Unit>()
        val stranger = async(Dispatchers.Unconfined) {
            signal.await()
            runCatching { shop.atOnce { "ran" } }.exceptionOrNull()
        }

        shop.locked {
            signal.complete(Unit)
            assertThat(stranger.await()).isInstanceOf(LockTimeoutException::class.java)
            failureOf<LockTimeoutException> { runBlocking { shop.atOnce { fail("ran") } } }
        }
    }

    @Test
    fun `keys see the parameters by name and position, with defaults and value classes`() = test {
        assertThat(shop.keyed(Order("A:1"))).isEqualTo("seat:A%3A1:7")
        assertThat(shop.each(Sku("x"), listOf(2, 1))).isEqualTo("stock:x:1")
        assertThat(app.bean<Greeting>().greet("you")).isEqualTo("greeting:you")
    }

    @Test
    fun `a failure comes as itself after the release`() = test {
        failureOf<IOException> { shop.locked { throw IOException() } }

        assertThat(isLocked("a")).isFalse()
    }

    @Test
    fun `a skipped call returns nothing`() = test {
        assertThat(shop.nullable()).isEqualTo(1)
        store.holdElsewhere("a")

        shop.unit { fail("ran") }
        assertThat(shop.nullable()).isNull()
        assertThat(shop.optional()).isEmpty()
    }

    @Test
    fun `suspending, blocking and reactive calls re-enter`() = test {
        val tokens = shop.locked {
            listOf(
                CurrentLease.get().token(),
                shop.atOnce { CurrentLease.get().token() },
                withContext(Dispatchers.IO) { shop.blockingToken() },
                shop.reactive(mono { shop.atOnce { CurrentLease.get().token() } }).awaitSingle(),
                holdfast.getMutex("b").withLease { shop.atOnce { CurrentLease.get().token() } },
            )
        }

        assertThat(tokens).containsOnly(tokens[0])
        assertThat(isLocked("a")).isFalse()
    }

    @Test
    fun `a block of withLease does not hide the lock of a Mono around it`() = test {
        val work = mono { holdfast.getMutex("b").withLease { shop.atOnce { "re-entered" } } }

        assertThat(shop.reactive(work).awaitSingle()).isEqualTo("re-entered")
    }

    @Test
    fun `a cancellation withdraws the wait`() = test {
        store.holdElsewhere("a")
        val call = launch { shop.locked { fail("ran") } }
        until { waiters("a") == 1 }

        call.cancelAndJoin()

        until { waiters("a") == 0 }
    }

    @Test
    fun `a cancelled function keeps the lock until it has cleaned up`() = assertHeldDuringCleanUp { shop.locked(it) }

    @Test
    fun `so does a function that it calls through another proxy`() =
        assertHeldDuringCleanUp { work -> shop.locked { proxied().locked(work) } }

    @Test
    fun `and one that a block of withLease calls`() =
        assertHeldDuringCleanUp { work -> holdfast.getMutex("a").withLease { proxied().locked(work) } }

    @Test
    fun `a coroutine that is detached on purpose does not keep the lock`() = test {
        val work = Work()

        val detached = shop.locked {
            listOf(
                CoroutineScope(currentCoroutineContext() + Job()).launch {
                    work.run()
                },
            ).also { work.started.await() }
        }

        assertThat(isLocked("a")).isFalse()
        detached.single().cancelAndJoin()
    }

    @Test
    fun `a loss cancels the function with the loss as its cause, and the caller gets the loss`() = test {
        val work = Work()
        val call = async { failureOf<LeaseLostException> { shop.locked { work.run() } } }
        work.started.await()

        store.forceRelease("a")

        assertThat(work.cancelled.await().causes()).hasAtLeastOneElementOfType(LeaseLostException::class.java)
        assertThat(call.await().loss().name()).isEqualTo("a")
    }

    @Test
    fun `the loss of one of several locks ends the function and frees the others`() = test {
        failureOf<LeaseLostException> {
            shop.both {
                store.forceRelease("b")
                awaitCancellation()
            }
        }

        assertThat(isLocked("a")).isFalse()
    }

    @Test
    fun `a function that ignores the loss cannot pass for a success`() = test {
        failureOf<LeaseLostException> { shop.locked { store.forceRelease("a") } }
        failureOf<LeaseLostException> { shop.locked { store.delete("a") } }
    }

    @Test
    fun `advice that suspends by itself runs under the lock`() = test {
        (shop as Advised).addAdvice(
            MethodInterceptor { call ->
                @Suppress("UNCHECKED_CAST")
                suspend {
                    yield()
                    "${(call.proceed() as Mono<*>).awaitSingle()} ${isLocked("a")}"
                }.startCoroutineUninterceptedOrReturn(call.arguments.last() as Continuation<Any>)
            },
        )

        assertThat(shop.locked { "held" }).isEqualTo("held true")
    }

    private fun proxied() = ProxyFactory(Shop()).apply { addAdvice(MethodInterceptor { it.proceed() }) }.proxy as Shop

    private fun assertHeldDuringCleanUp(call: suspend (suspend () -> Unit) -> Unit) = test {
        val work = Work(cleansUpAtOnce = false)
        val lease = CompletableDeferred<Lease>()
        val caller = launch {
            call {
                lease.complete(CurrentLease.get())
                work.run()
            }
        }
        work.started.await()

        caller.cancel()
        work.cancelled.await()

        failureOf<LockTimeoutException> { other.getMutex("a").withLease(50.milliseconds) {} }
        assertThat(lease.await().isValid).isTrue()
        work.mayEnd.complete(Unit)
        until { !isLocked("a") }
    }

    data class Order(val id: String)

    @JvmInline
    value class Sku(val text: String)

    @Service
    class Shop {
        @WithLock(name = "a", waitFor = "1m")
        suspend fun <T> locked(work: suspend () -> T): T = work()

        @WithLock(name = "a", waitFor = "0s")
        suspend fun <T> atOnce(work: suspend () -> T): T = work()

        @WithLock(name = "a")
        @WithLock(name = "b")
        suspend fun both(work: suspend () -> Unit) = work()

        @WithLock(name = "a", waitFor = "0s")
        fun blockingToken() = CurrentLease.get().token()

        @WithLock(name = "a", waitFor = "0s")
        fun <T : Any> reactive(work: Mono<T>) = work

        @WithLock(name = "seat", key = ["#order.id", "#p1"])
        suspend fun keyed(order: Order, row: Int = 7): String = CurrentLease.get().name()

        @WithLock(name = "stock", key = ["#sku"], each = "#shelves")
        suspend fun each(sku: Sku, shelves: List<Int>): String = CurrentLease.get().name()

        @WithLock(name = "a", skipIfBusy = true)
        suspend fun unit(work: () -> Unit) = work()

        @WithLock(name = "a", skipIfBusy = true)
        suspend fun nullable(): Int? = 1

        @WithLock(name = "a", skipIfBusy = true)
        suspend fun optional(): Optional<Int> = Optional.of(1)
    }

    interface Greeting {
        @WithLock(name = "greeting", key = ["#whom"])
        suspend fun greet(whom: String): String
    }

    @Service
    class Greeter : Greeting {
        override suspend fun greet(whom: String): String = CurrentLease.get().name()
    }
}
