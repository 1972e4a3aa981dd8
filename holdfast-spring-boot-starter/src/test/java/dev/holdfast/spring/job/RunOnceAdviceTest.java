package dev.holdfast.spring.job;

import static dev.holdfast.spring.App.WAIT_LIMIT;
import static dev.holdfast.spring.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.Job;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.spring.App;
import dev.holdfast.spring.CurrentLease;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.job.RunOnceTest.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.framework.autoproxy.DefaultAdvisorAutoProxyCreator;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Mono;

/** A job is not skipped because of its own run, or of a schedule that it no longer has. */
class RunOnceAdviceTest {
    private static final Instant NOON = Instant.parse("2020-05-02T12:00:00Z");

    @AutoClose
    private final App app = new App().with("cron=0 0 12 * * *", "lock=old");

    private final AtomicInteger attempts = new AtomicInteger();

    @Test
    void aRetryRunsTheJobAgainUnderItsLock() {
        Reports reports = start(Retries.class);

        reports.blocking(this::failOnce);
        reports.blocking(this::failOnce);

        assertThat(attempts).hasValue(2);
        eventually(() -> assertThat(lastStatus()).isEqualTo(Job.Status.FINISHED));
        eventually(() -> assertThat(app.isLocked("report")).isFalse());
    }

    @Test
    void aMethodThatThrowsIsRecordedAsFailed() {
        Reports reports = start();
        assertThatExceptionOfType(ArithmeticException.class).isThrownBy(() -> reports.blocking(this::failOnce));
        assertThat(lastStatus()).isEqualTo(Job.Status.FAILED);

        app.other.admin().forgetJob("report");
        attempts.set(0);
        assertThat(catchThrowable(reports.stage(this::failOnce)::join)).hasCauseInstanceOf(ArithmeticException.class);
        assertThat(lastStatus()).isEqualTo(Job.Status.FAILED);
    }

    @Test
    void soDoesThatOfAStage() {
        start(Retries.class).stage(this::failOnce).join();

        assertThat(attempts).hasValue(2);
    }

    @Test
    void soDoesThatOfAMono() {
        start().mono(this::failOnce).retry(1).block(WAIT_LIMIT);

        assertThat(attempts).hasValue(2);
    }

    @Test
    void aLateRetryLeavesTheNextTickAlone() {
        Reports reports = start(Retries.class);

        reports.blocking(() -> {
            app.bean(Timer.class).now = NOON.plus(Duration.ofDays(1));
            failOnce();
        });
        reports.blocking(this::failOnce);

        assertThat(attempts).hasValue(3);
    }

    @Test
    void aFailedMonoStillClaimsItsNextTick() {
        Reports reports = start();
        Mono<Void> scheduled = reports.mono(this::failOnce);
        assertThatExceptionOfType(ArithmeticException.class).isThrownBy(() -> scheduled.block(WAIT_LIMIT));

        Instant next = NOON.plus(Duration.ofDays(1));
        app.other.getJob("report").run(next, lease -> {});
        app.bean(Timer.class).now = next;
        scheduled.block(WAIT_LIMIT);

        assertThat(attempts).hasValue(1);
    }

    @Test
    void aRetryAfterALostLeaseRunsAgain() {
        start(Retries.class).blocking(() -> {
            if (attempts.incrementAndGet() == 1) {
                app.store.forceRelease("report");
            }
        });

        assertThat(attempts).hasValue(2);
    }

    @Test
    void aRetryThatFindsTheJobBusyFails() {
        Mono<Void> run = start().mono(this::failOnce);
        assertThatExceptionOfType(ArithmeticException.class).isThrownBy(() -> run.block(WAIT_LIMIT));

        try (Lease other = app.takeElsewhere("report")) {
            CompletableFuture<Void> retry = run.toFuture();
            eventually(() -> {
                app.store.advance(Duration.ofSeconds(1));
                assertThat(retry).isDone();
            });
            assertThat(catchThrowable(retry::join)).hasCauseInstanceOf(LockTimeoutException.class);
        }
    }

    @Test
    void aNewCallForAFailedTickSaysWhyItDoesNotRun() {
        Reports reports = start();
        Throwable first = catchThrowable(() -> reports.blocking(this::failOnce));

        assertThatIllegalStateException()
                .isThrownBy(() -> reports.blocking(this::failOnce))
                .withMessageContaining("@Retryable")
                .withCause(first);
        assertThat(attempts).hasValue(1);
    }

    @Test
    void aBeanThatIsProxiedTwiceRunsItsJob() {
        Reports reports = start(SecondProxy.class);

        reports.blocking(attempts::incrementAndGet);
        reports.blocking(attempts::incrementAndGet);
        app.bean(Timer.class).now = NOON.plus(Duration.ofDays(1));
        reports.mono(attempts::incrementAndGet).block(WAIT_LIMIT);

        assertThat(attempts).hasValue(2);
    }

    @Test
    void soDoesOneWhoseCallChangesThreadsBetweenItsProxies() {
        AopConfigUtils.registerAutoProxyCreatorIfNecessary(app.context());
        AopConfigUtils.forceAutoProxyCreatorToUseClassProxying(app.context());
        app.start(Timer.class, Later.class);
        Object twice = app.context().getBeanFactory().initializeBean(app.bean(Later.class), "alias");

        ((Later) twice).report(attempts::incrementAndGet).join();

        assertThat(attempts).hasValue(1);
    }

    @Test
    void aBeanThatIsMadeAgainFollowsItsNewSettings() {
        start().blocking(attempts::incrementAndGet);
        assertThat(app.bean(Reports.class).lockName()).isEqualTo("old");

        Reports remade = remake();
        app.bean(Timer.class).now = NOON.plusSeconds(60);
        remade.blocking(attempts::incrementAndGet);

        assertThat(attempts).hasValue(2);
        assertThat(remade.lockName()).isEqualTo("new");
    }

    @Test
    void soDoesOneThatIsProxiedTwice() {
        start(SecondProxy.class).blocking(attempts::incrementAndGet);

        Reports remade = remake();
        app.bean(Timer.class).now = NOON.plusSeconds(60);
        remade.blocking(attempts::incrementAndGet);

        assertThat(attempts).hasValue(2);
    }

    private void failOnce() {
        assertThat(app.isLocked("report")).isTrue();
        if (attempts.incrementAndGet() == 1) {
            throw new ArithmeticException("first");
        }
    }

    private Job.Status lastStatus() {
        return app.other.admin().jobs("report", 1).get(0).status();
    }

    private Reports start(Class<?>... more) {
        app.context().registerBean("reports", Reports.class);
        Stream.of(more).forEach(app.context()::register);
        return app.start(Timer.class).bean(Reports.class);
    }

    private Reports remake() {
        app.with("cron=0 * * * * *", "lock=new")
                .context()
                .getDefaultListableBeanFactory()
                .destroySingleton("reports");
        return app.bean(Reports.class);
    }

    static class Reports {
        @RunOnce(name = "report")
        @Scheduled(cron = "${cron}")
        public void blocking(Runnable work) {
            work.run();
        }

        @RunOnce(name = "report")
        @Scheduled(cron = "${cron}")
        public CompletableFuture<Void> stage(Runnable work) {
            return CompletableFuture.runAsync(work);
        }

        @RunOnce(name = "report")
        @Scheduled(cron = "${cron}")
        public Mono<Void> mono(Runnable work) {
            return Mono.fromRunnable(work);
        }

        @WithLock(name = "${lock}")
        public String lockName() {
            return CurrentLease.get().name();
        }
    }

    @EnableAsync(proxyTargetClass = true)
    static class Later {
        @Async
        @RunOnce(name = "report")
        @Scheduled(cron = "${cron}")
        public CompletableFuture<Void> report(Runnable work) {
            work.run();
            return CompletableFuture.completedFuture(null);
        }

        @Bean
        static Executor taskExecutor() {
            return new SimpleAsyncTaskExecutor();
        }
    }

    /** Advice outside ours that tries once more, as retry libraries and aspects do. */
    static class Retries {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static Advisor retry() {
            NameMatchMethodPointcutAdvisor advisor = new NameMatchMethodPointcutAdvisor((MethodInterceptor) call -> {
                ProxyMethodInvocation invocation = (ProxyMethodInvocation) call;
                try {
                    Object result = invocation.invocableClone().proceed();
                    if (result instanceof CompletableFuture<?> stage) {
                        stage.join();
                    }
                    return result;
                } catch (RuntimeException e) {
                    return invocation.invocableClone().proceed();
                }
            });
            advisor.setMappedNames("blocking", "stage");
            advisor.setOrder(0);
            return advisor;
        }
    }

    /** Some libraries bring a proxy creator of their own. */
    static class SecondProxy {
        @Bean
        static DefaultAdvisorAutoProxyCreator secondCreator() {
            DefaultAdvisorAutoProxyCreator creator = new DefaultAdvisorAutoProxyCreator();
            creator.setProxyTargetClass(true);
            return creator;
        }
    }
}
