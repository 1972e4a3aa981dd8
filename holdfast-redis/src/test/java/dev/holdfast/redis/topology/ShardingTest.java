package dev.holdfast.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Addresses that take the keys of several slots in one script. */
class ShardingTest {
    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @ParameterizedTest
    @CsvSource({
        "interop=redisson, interop=redisson",
        "interop=redisson&sharded=false, interop=redisson",
        "interop=redisson&prefix={app}:, interop=redisson",
        "sharded=true, sharded=true"
    })
    void behindAProxyThatRoutesByTheFirstKeyWhatCannotExcludeIsRefused(String parameters, String named)
            throws IOException {
        try (FirstKeyProxy proxy = new FirstKeyProxy(redis, 2)) {
            GroupScenario.fails(proxy.uri() + "?" + parameters, ConfigurationException.class, "first key", named);
        }
    }

    @ParameterizedTest
    @CsvSource({"3, ''", "1, ?interop=redisson", "1, ?sharded=true"})
    void behindSuchAProxyLocksWorkWhereAllKeysMeet(int shards, String parameters) throws IOException {
        try (FirstKeyProxy proxy = new FirstKeyProxy(redis, shards);
                Holdfast a = Holdfast.connect(proxy.uri() + parameters);
                Holdfast b = Holdfast.connect(proxy.uri() + parameters)) {
            Acl.exercise(a, b);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"holdfast:token", "holdfast:token:{26858}"})
    void tokensRiseAmongClientsThatDisagreeOnSharded(String counter) {
        try (Holdfast plain = Holdfast.connect(redis.uri());
                Holdfast sharded = Holdfast.connect(redis.uri() + "?sharded=true")) {
            GroupScenario.take(plain, "exclusive").close();
            // Counters differ by up to 10 ms. This makes the difference one that no pause of the test can hide.
            redis.command("SET", counter, "4102444800000000");
            List<Long> tokens = new ArrayList<>();
            for (Holdfast client : List.of(sharded, plain, sharded, plain, plain, sharded, sharded, plain)) {
                try (Lease lease = GroupScenario.take(client, "exclusive")) {
                    tokens.add(lease.token());
                }
            }

            assertThat(tokens).isSorted().doesNotHaveDuplicates().allMatch(token -> token > 4102444800000000L);
        }
    }
}
