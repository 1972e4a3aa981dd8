package dev.holdfast.spring.boot4;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.spring.CurrentLease;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Mono;

/** Spring 7 puts its retries outside all other advice. */
class RetryableTest {

    @Test
    void aFailedJobIsTriedAgainUnderItsLock() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(HoldfastAnnotationAutoConfiguration.class))
                .withBean(Holdfast.class, () -> Holdfast.connect("memory:" + UUID.randomUUID()))
                .withUserConfiguration(Reports.class)
                .run(context -> {
                    Reports reports = context.getBean(Reports.class);
                    List<String> blocking = new CopyOnWriteArrayList<>();
                    List<String> reactive = new CopyOnWriteArrayList<>();

                    for (int call = 0; call < 2; call++) {
                        reports.blocking(blocking);
                        reports.reactive(reactive).block(Duration.ofSeconds(30));
                    }

                    assertThat(blocking).containsExactly("blocking", "blocking", "blocking");
                    assertThat(reactive).containsExactly("reactive", "reactive", "reactive");
                });
    }

    @EnableResilientMethods
    static class Reports {
        @Retryable(delay = 1)
        @RunOnce(name = "blocking")
        @Scheduled(cron = "0 0 0 29 2 *")
        public void blocking(List<String> attempts) {
            failTwice(attempts);
        }

        @Retryable(delay = 1)
        @RunOnce(name = "reactive")
        @Scheduled(cron = "0 0 0 29 2 *")
        public Mono<Void> reactive(List<String> attempts) {
            failTwice(attempts);
            return Mono.empty();
        }

        private static void failTwice(List<String> attempts) {
            attempts.add(CurrentLease.get().name());
            if (attempts.size() < 3) {
                throw new ArithmeticException();
            }
        }
    }
}
