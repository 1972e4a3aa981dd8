package dev.holdfast.spring.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Job;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.autoconfigure.HoldfastBuilderCustomizer;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.json.JsonTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.test.context.ContextConfiguration;

/** A real slice, whose settings name a store that does not exist. */
@JsonTest(properties = {"holdfast.uri=production://locks", "holdfast.lease-time=7s"})
@ContextConfiguration(classes = {AutoConfigureHoldfastTest.Shop.class, AutoConfigureHoldfastTest.Customized.class})
@AutoConfigureHoldfast
class AutoConfigureHoldfastTest {
    @Autowired
    private Holdfast holdfast;

    @Autowired
    private Shop shop;

    @Test
    void anAnnotationLocksWithTheApplicationsSettings() {
        shop.sell(() -> assertThat(
                        holdfast.getLock("stock").holder().orElseThrow().remaining())
                .hasValueSatisfying(time -> assertThat(time).isLessThanOrEqualTo(Duration.ofSeconds(7))));

        MemoryControl.of(holdfast).holdElsewhere("stock");
        assertThatExceptionOfType(LockTimeoutException.class).isThrownBy(() -> shop.sell(() -> {}));
    }

    /** Each repetition leaves behind everything that would fail the next. */
    @RepeatedTest(3)
    void eachTestStartsAfresh() {
        assertThat(holdfast.admin().list("*", 10).locks()).isEmpty();
        assertThat(shop.report()).isPresent();
        assertThat(shop.report()).isEmpty();
        assertThat(holdfast.getJob("sweep").run(Instant.EPOCH, lease -> {})).isEqualTo(Job.Outcome.RAN);

        assertThat(shop.kept().tryLock()).isTrue();
        assertThat(shop.kept().getHoldCount()).isOne();
        assertThat(holdfast.getReadWriteLock("prices").readLock().tryLock()).isTrue();
        assertThat(holdfast.getSemaphore("pool", 1).tryAcquire()).isPresent();
        MemoryControl.of(holdfast).holdElsewhere("busy");
        assertThat(holdfast.getMutex("busy").acquireAsync()).isNotDone();
        MemoryControl.of(holdfast).setReachable(false);
    }

    @Nested
    @ContextConfiguration(classes = OwnClients.class)
    class WithClientsOfTheApplication {
        @RepeatedTest(2)
        void eachIsInMemoryAndApart(@Autowired Holdfast[] clients) {
            assertThat(clients)
                    .hasSize(2)
                    .allSatisfy(client -> MemoryControl.of(client).holdElsewhere("stock"));
        }
    }

    static class Customized {
        @Bean
        HoldfastBuilderCustomizer region() {
            return builder -> builder.uri("production://eu");
        }
    }

    static class OwnClients {
        @Bean
        @Primary
        Holdfast orders() {
            return Holdfast.connect("production://orders");
        }

        @Bean
        Holdfast billing() {
            return Holdfast.connect("production://billing");
        }
    }

    static class Shop {
        private final DistributedLock kept;

        Shop(Holdfast holdfast) {
            kept = holdfast.getLock("kept");
        }

        public DistributedLock kept() {
            return kept;
        }

        @WithLock(name = "stock", waitFor = "0s")
        public void sell(Runnable work) {
            work.run();
        }

        @RunOnce(name = "report")
        @Scheduled(cron = "0 0 0 29 2 *")
        public Optional<String> report() {
            return Optional.of("sent");
        }
    }
}
