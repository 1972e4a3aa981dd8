package dev.holdfast.kotlin

import dev.holdfast.Holdfast
import dev.holdfast.kotlin.spring.App
import dev.holdfast.spring.WithLock
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.springframework.stereotype.Service
import java.io.File
import java.net.URLClassLoader
import java.util.concurrent.Callable
import kotlin.reflect.KClass

/** Runs small applications with some of the libraries taken away. */
class ClassPathTest {
    @Test
    fun `withLease needs neither Spring nor Reactor nor reflection`() {
        assertThat(runWithout("spring|reactor|kotlin-reflect", Plain::class)).isEqualTo("a")
    }

    @Test
    fun `the annotations do not need this module`() {
        assertThat(runWithout("holdfast-kotlin/target/(classes|holdfast)", Suspending::class)).isEqualTo("ran")
    }

    @Test
    fun `the start-up names a library that is missing`() {
        val bridge = "Add org.jetbrains.kotlinx:kotlinx-coroutines-reactor."

        assertThat(runWithout("kotlinx-coroutines-react", Suspending::class)).endsWith(bridge)
        assertThat(runWithout("kotlinx-coroutines-react", Flowing::class)).endsWith(bridge)
        assertThat(runWithout("kotlin-reflect", Suspending::class)).endsWith("Add org.jetbrains.kotlin:kotlin-reflect.")
    }

    /** Returns the application's result, or the message of the exception in which Holdfast refuses it. */
    private fun runWithout(libraries: String, application: KClass<out Callable<String>>): String? {
        val path = System.getProperty("java.class.path").split(File.pathSeparator).map { File(it).toURI().toURL() }
        val kept = path.filterNot { "($libraries)[^/]*(/target/classes)?/?$".toRegex().containsMatchIn(it.path) }
        assertThat(kept).hasSizeLessThan(path.size)
        val thread = Thread.currentThread()
        val before = thread.contextClassLoader
        return URLClassLoader(kept.toTypedArray(), ClassLoader.getPlatformClassLoader()).use { loader ->
            thread.contextClassLoader = loader
            try {
                (loader.loadClass(application.java.name).getConstructor().newInstance() as Callable<*>).call() as String
            } catch (failure: RuntimeException) {
                (failure.causes().find { it.javaClass.simpleName == "ConfigurationException" } ?: throw failure).message
            } finally {
                thread.contextClassLoader = before
            }
        }
    }

    class Plain : Callable<String> {
        override fun call() = Holdfast.connect("memory:").use {
            runBlocking { it.getMutex("a").withLease { it.name() } }
        }
    }

    class Suspending : Callable<String> {
        override fun call() = Holdfast.connect("memory:").use { holdfast ->
            App(holdfast, Bean::class).use { runBlocking { it.bean<Bean>().run() } }
        }

        @Service
        class Bean {
            @WithLock(name = "a")
            suspend fun run() = "ran"
        }
    }

    @Service
    class Flowing : Callable<String> {
        override fun call() = Holdfast.connect("memory:").use { App(it, Flowing::class).use { "started" } }

        @WithLock(name = "a")
        fun run() = flowOf(1)
    }
}
