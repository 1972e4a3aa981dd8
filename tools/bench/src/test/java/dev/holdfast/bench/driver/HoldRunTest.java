package dev.holdfast.bench.driver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.bench.result.HoldResult;
import dev.holdfast.bench.subject.HoldingClient;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class HoldRunTest {
    @Test
    void countsWhatRedisLacksApartFromWhatTheLibraryAdmits() throws InterruptedException {
        try (RedisServer server = RedisServer.start();
                RedisProbe probe = new RedisProbe(server.port())) {
            HoldingClient<String> leaky = new HoldingClient<>() {
                @Override
                public String take(String name) {
                    if (!name.endsWith("7")) {
                        // Two keys for one lock must not make up for a lock that has none.
                        server.command("MSET", "lock:{" + name + "}", "held", "queue:{" + name + "}", "empty");
                    }
                    return name;
                }

                @Override
                public Optional<Predicate<String>> validity() {
                    return Optional.of(name -> !name.endsWith("17"));
                }

                @Override
                public void close() {}
            };

            HoldResult holding = HoldRun.measure(leaky, probe, 60, Duration.ZERO);

            assertThat(holding.locks()).isEqualTo(60);
            assertThat(holding.lapsed()).isEqualTo(6);
            assertThat(holding.invalid()).hasValue(1);
        }
    }
}
