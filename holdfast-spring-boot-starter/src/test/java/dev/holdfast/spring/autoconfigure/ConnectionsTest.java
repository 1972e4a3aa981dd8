package dev.holdfast.spring.autoconfigure;

import static dev.holdfast.spring.autoconfigure.Runners.assertRefused;
import static dev.holdfast.spring.autoconfigure.Runners.health;
import static dev.holdfast.spring.autoconfigure.Runners.starter;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.holdfast.Election;
import dev.holdfast.Holdfast;
import dev.holdfast.LeaseLoss;
import dev.holdfast.Mutex;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.spring.autoconfigure.ShutdownTest.Buffer;
import dev.holdfast.spring.autoconfigure.ShutdownTest.Ledger;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.SmartLifecycle;

/** When the client's connections open and close. */
class ConnectionsTest {
    @AutoClose
    private final RedisServer redis = RedisServer.start();

    private final ApplicationContextRunner application = starter()
            .withConfiguration(AutoConfigurations.of(HoldfastAnnotationAutoConfiguration.class))
            .withPropertyValues("holdfast.uri=" + redis.uri(), "holdfast.shutdown-grace=50ms")
            .withBean(Ledger.class);

    @Test
    void stopClosesEveryConnectionAndStartOpensThemAgain() {
        int before = connections();
        application.withBean(WrappedBeanTest.Decorating.class).run(context -> {
            Mutex mutex = context.getBean(Holdfast.class).getMutex("a");
            for (int round = 0; round < 2; round++) {
                CompletableFuture<LeaseLoss> loss = new CompletableFuture<>();
                mutex.acquire().onLost(loss::complete);

                context.stop();

                assertThat(loss.get(30, SECONDS).reason()).isEqualTo(LeaseLoss.Reason.CLIENT_CLOSED);
                assertThatExceptionOfType(StoreUnavailableException.class).isThrownBy(mutex::tryAcquire);
                await().until(() -> connections() <= before);

                context.start();

                assertThat(mutex.holder()).isEmpty();
                assertThat(context.getBean(Ledger.class).write()).isEqualTo("written");
            }
        });
    }

    @Test
    void aCandidateLeadsAgainAfterAStop() {
        application.run(context -> {
            Election.Candidate candidate =
                    context.getBean(Holdfast.class).getElection("a").join();
            long first = candidate.awaitLeadership().token();

            context.stop();
            assertThat(candidate.isLeader()).isFalse();
            context.start();

            assertThat(candidate
                            .awaitLeadership(Duration.ofSeconds(30))
                            .orElseThrow()
                            .token())
                    .isGreaterThan(first);
        });
    }

    @Test
    void aBeanOfAnEarlyPhaseLocksAsItStopsAndStarts() {
        application.withBean(EarlyPhase.class).run(context -> {
            context.stop();
            context.start();

            assertThat(context.getBean(EarlyPhase.class).writes).isEqualTo(3);
        });
    }

    @Test
    void aDestroyMethodLocksEvenAfterAStop() {
        application.withBean(Buffer.class).run(context -> {
            Buffer buffer = context.getBean(Buffer.class);

            context.stop();
            context.close();

            assertThat(buffer.flushed).isEqualTo("written");
        });
    }

    @Test
    void aClientThatTheApplicationClosedStaysClosed() {
        int before = connections();
        application.run(context -> {
            context.getBean(Holdfast.class).close();

            context.stop();
            context.start();

            await().until(() -> connections() <= before);
        });
    }

    @Test
    void aLazyClientStartsWhileRedisIsDownAndRecovers() {
        redis.stop();
        application.withPropertyValues("holdfast.connect-lazily=true").run(context -> {
            Mutex mutex = context.getBean(Holdfast.class).getMutex("a");
            assertThat(health(context)).startsWith("DOWN").contains("StoreUnavailableException");
            assertThatExceptionOfType(StoreUnavailableException.class).isThrownBy(mutex::tryAcquire);
            context.stop();
            context.start();

            redis.restart();

            await().until(() -> health(context).startsWith("UP"));
            assertThat(context.getBean(Ledger.class).write()).isEqualTo("written");
        });
    }

    @Test
    void aLazyClientRefusesAMalformedUriAtOnce() {
        ApplicationContextRunner lazy = application.withPropertyValues("holdfast.connect-lazily=true");

        assertRefused(lazy.withPropertyValues("holdfast.uri=" + redis.uri() + "?prefx=a"), "malformed");
        assertRefused(lazy.withPropertyValues("holdfast.uri=" + redis.uri() + "/x"), "malformed");
    }

    @Test
    void aStartThatFailsForAnOutageNamesTheProperty() {
        redis.stop();
        application.run(context -> assertThat(new ConnectFailureAnalyzer()
                        .analyze(context.getStartupFailure())
                        .getAction())
                .contains("holdfast.connect-lazily=true"));
    }

    private int connections() {
        return Integer.parseInt(redis.info("connected_clients"));
    }

    static class EarlyPhase implements SmartLifecycle {
        private final Ledger ledger;
        int writes;

        EarlyPhase(Ledger ledger) {
            this.ledger = ledger;
        }

        @Override
        public void start() {
            ledger.write();
            writes++;
        }

        @Override
        public void stop() {
            start();
        }

        @Override
        public boolean isRunning() {
            return writes % 2 == 1;
        }

        @Override
        public int getPhase() {
            return -1000;
        }
    }
}
