package dev.holdfast.kotlin.spring

import dev.holdfast.ConfigurationException
import dev.holdfast.kotlin.Clients
import dev.holdfast.kotlin.causes
import dev.holdfast.kotlin.failureOf
import dev.holdfast.spring.WithLock
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.Job
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.StateFlow
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.springframework.stereotype.Service
import kotlin.reflect.KClass

class StartUpTest : Clients() {
    @AfterEach
    override fun close() = super.close()

    @Test
    fun `the continuation is not a parameter`() {
        assertThat(refusalOf(ByPosition::class)).endsWith("#p1 is not a parameter. Use #id.")
        assertThat(refusalOf(ByName::class)).endsWith("is not a parameter. The method has none.")
    }

    @Test
    fun `a skipped call needs something to return`() {
        assertThat(refusalOf(Skipping::class)).contains("no java.lang.String to return", "a nullable type")
    }

    @Test
    fun `work that outlasts the call is refused`() {
        assertThat(refusalOf(Deferring::class)).contains("cannot follow", "Deferred")
        assertThat(refusalOf(Launching::class)).contains("cannot follow", "Job")
        assertThat(refusalOf(Hot::class)).contains("cannot follow", "StateFlow")
    }

    @Test
    fun `a final class is told how to open it`() {
        assertThat(refusalOf(Final::class)).contains("a final class", "kotlin-spring")
    }

    private fun refusalOf(bean: KClass<*>) = failureOf<RuntimeException> { App(holdfast, bean).close() }
        .causes()
        .filterIsInstance<ConfigurationException>()
        .first()
        .message

    @Service
    class ByPosition {
        @WithLock(name = "a", key = ["#p1"])
        suspend fun run(id: Int) = id
    }

    @Service
    class ByName {
        @WithLock(name = "a", key = ["#\$completion"])
        suspend fun run() = 1
    }

    @Service
    class Skipping {
        @WithLock(name = "a", skipIfBusy = true)
        suspend fun run(): String = ""
    }

    @Service
    class Deferring {
        @WithLock(name = "a")
        suspend fun run(): Deferred<Int> = CompletableDeferred()
    }

    @Service
    class Launching {
        @WithLock(name = "a")
        suspend fun run(): Job = Job()
    }

    @Service
    class Hot {
        @WithLock(name = "a")
        fun run(): StateFlow<Int> = MutableStateFlow(1)
    }

    class Final {
        @WithLock(name = "a")
        suspend fun run() = 1
    }
}
