package dev.holdfast.kotlin.spring

import dev.holdfast.LeaseLostException
import dev.holdfast.kotlin.Clients
import dev.holdfast.kotlin.Work
import dev.holdfast.kotlin.causes
import dev.holdfast.kotlin.failureOf
import dev.holdfast.kotlin.test
import dev.holdfast.kotlin.until
import dev.holdfast.spring.CurrentLease
import dev.holdfast.spring.RunOnce
import dev.holdfast.spring.WithLock
import kotlinx.coroutines.async
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.springframework.scheduling.Trigger
import org.springframework.scheduling.annotation.EnableScheduling
import org.springframework.scheduling.annotation.Scheduled
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler
import org.springframework.stereotype.Service
import java.time.Clock
import java.time.Instant
import java.time.ZoneId
import java.time.ZoneOffset
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.ScheduledFuture
import java.util.concurrent.TimeUnit

class RunOnceTest : Clients() {
    @AfterEach
    override fun close() = super.close()

    @Test
    fun `one instance runs each tick of a suspending function and of a flow`() = test {
        val apps = listOf(holdfast, other).map { App(it, Reports::class, Scheduler::class, Scheduling::class) }
        val runs = { apps.flatMap { it.bean<Reports>().runs } }

        for (tick in 1..3) {
            for (app in apps) {
                app.bean<Scheduler>().fire(tick)
                until { runs().size >= 2 * tick && !isLocked("suspending") && !isLocked("flow") }
            }
        }

        assertThat(apps[0].bean<Reports>().runs.sorted()).isEqualTo(List(3) { "flow" } + List(3) { "suspending" })
        assertThat(apps[1].bean<Reports>().runs).isEmpty()
        apps.forEach(App::close)
    }

    @Test
    fun `the loss of the job's lease cancels a function that also has a lock`() = test {
        App(holdfast, Cleaner::class).use { app ->
            val work = app.bean<Cleaner>().work
            val run = async { failureOf<LeaseLostException> { app.bean<Cleaner>().clean() } }
            work.started.await()

            store.forceRelease("job")

            assertThat(work.cancelled.await().causes()).hasAtLeastOneElementOfType(LeaseLostException::class.java)
            assertThat(run.await().loss().name()).isEqualTo("job")
            until { !isLocked("lock") }
        }
    }

    @EnableScheduling
    class Scheduling

    /** Runs Spring's scheduled tasks when the test says so, at the time that it says. */
    class Scheduler : ThreadPoolTaskScheduler() {
        private val tasks = CopyOnWriteArrayList<Runnable>()

        fun fire(hour: Int) {
            setClock(Clock.fixed(Instant.parse("2030-01-01T00:00:00Z").plusSeconds(3600L * hour), ZoneOffset.UTC))
            tasks.forEach(Runnable::run)
        }

        override fun getClock(): Clock = object : Clock() {
            override fun instant() = super@Scheduler.getClock().instant()

            override fun getZone() = ZoneOffset.UTC

            override fun withZone(zone: ZoneId) = this
        }

        override fun schedule(task: Runnable, trigger: Trigger): ScheduledFuture<*> {
            tasks += task
            return scheduledExecutor.schedule({}, 0, TimeUnit.SECONDS)
        }
    }

    @Service
    class Reports {
        val runs = CopyOnWriteArrayList<String>()

        @RunOnce(name = "suspending")
        @Scheduled(cron = "0 0 * * * *")
        suspend fun suspending() {
            yield()
            runs += CurrentLease.get().name()
        }

        @RunOnce(name = "flow")
        @Scheduled(cron = "0 0 * * * *")
        fun flowing() = flow { emit(runs.add(CurrentLease.get().name())) }
    }

    @Service
    class Cleaner {
        val work = Work()

        @RunOnce(name = "job")
        @WithLock(name = "lock")
        @Scheduled(cron = "0 0 * * * *")
        suspend fun clean() {
            work.run()
        }
    }
}
