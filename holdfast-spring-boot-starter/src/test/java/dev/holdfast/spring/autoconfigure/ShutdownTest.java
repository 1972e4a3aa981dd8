package dev.holdfast.spring.autoconfigure;

import static dev.holdfast.spring.autoconfigure.Runners.inMemory;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.spring.WithLock;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

class ShutdownTest {

    @Test
    void aHolderFinishesBeforeAnyBeanIsDestroyed() {
        AtomicBoolean destroyed = new AtomicBoolean();
        inMemory()
                .withPropertyValues("holdfast.shutdown-grace=1m")
                .withBean("database", DisposableBean.class, () -> () -> destroyed.set(true))
                .run(context -> {
                    Holdfast holdfast = context.getBean(Holdfast.class);
                    Lease lease = holdfast.getMutex("a").acquire();
                    Thread closer = closeUntilItWaits(context);

                    holdfast.getMutex("nested").acquire().close();
                    assertThat(destroyed).isFalse();
                    lease.close();

                    closer.join();
                    assertThat(destroyed).isTrue();
                });
    }

    @Test
    void aHolderThatOutstaysTheGraceIsTold() {
        inMemory().withPropertyValues("holdfast.shutdown-grace=50ms").run(context -> {
            CompletableFuture<LeaseLoss> loss = new CompletableFuture<>();
            context.getBean(Holdfast.class).getMutex("a").acquire().onLost(loss::complete);

            context.close();

            assertThat(loss.get(30, SECONDS).reason()).isEqualTo(LeaseLoss.Reason.CLIENT_CLOSED);
        });
    }

    @Test
    void aRunningScheduledTaskCanStillTakeALock() {
        inMemory().withBean(ThreadPoolTaskScheduler.class).run(context -> {
            LateWork work = new LateWork(context.getBean(Holdfast.class));
            Future<?> task = context.getBean(ThreadPoolTaskScheduler.class).schedule(work, Instant.EPOCH);

            work.finishDuringCloseOf(context, task);
        });
    }

    @Test
    void anExecutorThatDrainsWhenDestroyedCanStillTakeALock() {
        inMemory()
                .withBean(ThreadPoolTaskExecutor.class, () -> {
                    ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
                    executor.setWaitForTasksToCompleteOnShutdown(true);
                    executor.setAwaitTerminationSeconds(60);
                    return executor;
                })
                .run(context -> {
                    LateWork work = new LateWork(context.getBean(Holdfast.class));
                    Future<?> task =
                            context.getBean(ThreadPoolTaskExecutor.class).submit(work);

                    work.finishDuringCloseOf(context, task);
                });
    }

    @Test
    void aDestroyMethodCanStillCallALockedMethod() {
        inMemory()
                .withConfiguration(AutoConfigurations.of(HoldfastAnnotationAutoConfiguration.class))
                .withBean(Ledger.class)
                .withBean(Buffer.class)
                .run(context -> {
                    Buffer buffer = context.getBean(Buffer.class);

                    context.close();

                    assertThat(buffer.flushed).isEqualTo("written");
                });
    }

    @Test
    void theEndOfAChildContextNeitherWaitsNorEndsALease() {
        inMemory().withPropertyValues("holdfast.shutdown-grace=1h").run(context -> {
            try (Lease lease = context.getBean(Holdfast.class).getMutex("a").acquire()) {
                try (AnnotationConfigApplicationContext child = new AnnotationConfigApplicationContext()) {
                    child.setParent(context.getSourceApplicationContext());
                    child.refresh();
                }

                assertThat(lease.isValid()).isTrue();
            }
        });
    }

    @Test
    void aStopWaitsForAHolder() {
        inMemory().withPropertyValues("holdfast.shutdown-grace=1m").run(context -> {
            Lease lease = context.getBean(Holdfast.class).getMutex("a").acquire();
            Thread stopper = new Thread(context::stop);
            stopper.start();
            await().until(() -> stopper.getState() == Thread.State.TIMED_WAITING);

            lease.checkValid();
            lease.close();
            stopper.join();
        });
    }

    @Test
    void neitherALeaderNorACandidateIsWaitedFor() {
        try (Logs logs = new Logs()) {
            inMemory().withPropertyValues("holdfast.shutdown-grace=50ms").run(context -> {
                Holdfast holdfast = context.getBean(Holdfast.class);
                MemoryControl.of(holdfast).holdElsewhere("lost");
                assertThat(holdfast.getElection("lost").join().isLeader()).isFalse();
                Lease lease = holdfast.getElection("won").join().awaitLeadership();

                context.close();

                assertThat(logs.infos()).noneMatch(line -> line.startsWith("Waiting"));
                assertThat(lease.isValid()).isFalse();
            });
        }
    }

    /** Returns once the closing thread is waiting with a time limit, as it does for running work. */
    static Thread closeUntilItWaits(ConfigurableApplicationContext context) {
        Thread closer = new Thread(context::close);
        closer.start();
        await().until(() -> closer.getState() == Thread.State.TIMED_WAITING);
        return closer;
    }

    static class Ledger {
        @WithLock(name = "ledger")
        public String write() {
            return "written";
        }
    }

    static class Buffer implements DisposableBean {
        private final Ledger ledger;
        String flushed;

        Buffer(Ledger ledger) {
            this.ledger = ledger;
        }

        @Override
        public void destroy() {
            flushed = ledger.write();
        }
    }

    /** Work that is under way when shutdown begins, and only then asks for a lock. */
    private static final class LateWork implements Runnable {
        private final CountDownLatch started = new CountDownLatch(1);
        private final CompletableFuture<Void> go = new CompletableFuture<>();
        private final Holdfast holdfast;

        LateWork(Holdfast holdfast) {
            this.holdfast = holdfast;
        }

        @Override
        public void run() {
            started.countDown();
            go.join();
            holdfast.getMutex("late").tryAcquire().orElseThrow().close();
        }

        void finishDuringCloseOf(ConfigurableApplicationContext context, Future<?> task) throws Exception {
            started.await();
            Thread closer = closeUntilItWaits(context);
            go.complete(null);
            closer.join();
            assertThat(task.get(30, SECONDS)).isNull();
        }
    }
}
