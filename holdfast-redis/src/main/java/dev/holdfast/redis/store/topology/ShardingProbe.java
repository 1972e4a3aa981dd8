package dev.holdfast.redis.store.topology;

import dev.holdfast.ConfigurationException;
import dev.holdfast.redis.store.config.RedisSettings;
import dev.holdfast.redis.store.connection.Connector;
import dev.holdfast.redis.store.connection.ErrorTranslator;
import dev.holdfast.redis.store.protocol.KeyLayout;
import dev.holdfast.redis.store.protocol.Sharding;
import dev.holdfast.util.Futures;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tries scripts on a single address, to learn whether it is a sharded proxy. */
final class ShardingProbe {
    private static final int SAMPLES = 16;
    /** Two shards of equal weight have all these keys on one of them once in four billion times. */
    private static final int ROUTED_KEYS = 32;

    /** The first write is one that lets a script go on writing at maxmemory. */
    private static final String WRITE_ALL = "for i = 2, #KEYS do redis.call('PEXPIRE', KEYS[i], 0)"
            + " redis.call('SET', KEYS[i], '', 'PX', ARGV[1]) end return 1";

    private static final String REMOVE_ONE = "return redis.call('PEXPIRE', KEYS[1], 0)";

    private ShardingProbe() {}

    /** Finds out what one address needs, and blocks for that. It fails as Lettuce does, or refuses the settings. */
    static Sharding run(Connector connector, StatefulRedisConnection<String, String> connection, KeyLayout keys) {
        RedisSettings settings = connector.settings();
        if (!acceptsMixedSlots(connector, connection)) {
            return Sharding.REQUIRED;
        }
        // The keys for Redisson are bare names, so a tag in the prefix must not gather those that stand for them.
        if (settings.redisson()
                && routesByFirstKey(
                        connector, connection, keys, settings.prefix().replace('{', '('))) {
            throw refusal(
                    settings,
                    "interop=redisson would not exclude Redisson's clients",
                    "Connect both to one Redis server, or to a Redis Cluster.");
        }
        if (!settings.sharded().orElse(false)) {
            return Sharding.NONE;
        }
        if (routesByFirstKey(connector, connection, keys, settings.prefix())) {
            throw refusal(
                    settings,
                    "with sharded=true the calls for one lock would reach different servers",
                    "Leave it out on every client, which keeps all locks on one of them.");
        }
        return Sharding.CHOSEN;
    }

    /**
     * Every client must come to the same answer. So the keys are always the same, and an error in other words is not
     * guessed at: it fails the connection, unless the URI says what it means.
     */
    private static boolean acceptsMixedSlots(Connector connector, StatefulRedisConnection<String, String> connection) {
        RedisSettings settings = connector.settings();
        Stream<String> keys = IntStream.range(0, SAMPLES).mapToObj(i -> settings.prefix() + "probe{" + i + "}");
        try {
            connector.ask(connection, "EVAL", eval("return 1", keys.toList())).join();
            return true;
        } catch (CompletionException e) {
            Throwable cause = Futures.unwrap(e);
            boolean sharded = ErrorTranslator.isAboutMixedSlots(String.valueOf(cause.getMessage()))
                    ? settings.sharded().orElse(true)
                    : settings.sharded().orElse(false) && !(cause instanceof RedisCommandTimeoutException);
            if (sharded) {
                return false;
            }
            throw e;
        }
    }

    /** Writes keys in a script that starts with the counter, and looks for each where it alone is sent. */
    private static boolean routesByFirstKey(
            Connector connector, StatefulRedisConnection<String, String> connection, KeyLayout keys, String prefix) {
        List<String> written = Stream.generate(() -> prefix + "probe:" + UUID.randomUUID())
                .limit(ROUTED_KEYS)
                .toList();
        List<String> all =
                Stream.concat(Stream.of(keys.counter()), written.stream()).toList();
        String keepMillis = Long.toString(2 * connector.settings().timeout().toMillis() + 1);
        try {
            connector.ask(connection, "EVAL", eval(WRITE_ALL, all, keepMillis)).join();
        } catch (CompletionException e) {
            String error = String.valueOf(Futures.unwrap(e).getMessage());
            // The start-up check refuses a replica or a missing command, and says better why. Such a proxy has no ACL
            // users.
            if (Futures.unwrap(e) instanceof RedisCommandExecutionException
                    && (error.contains("READONLY") || ErrorTranslator.isRefusal(error))) {
                return false;
            }
            throw e;
        }
        List<CompletableFuture<List<Object>>> found = written.stream()
                .map(key -> connector.ask(connection, "EVAL", eval(REMOVE_ONE, List.of(key))))
                .toList();
        return found.stream().map(CompletableFuture::join).toList().contains(List.of(0L));
    }

    private static String[] eval(String script, List<String> keys, String... arguments) {
        return Stream.of(List.of(script, Integer.toString(keys.size())), keys, List.of(arguments))
                .flatMap(List::stream)
                .toArray(String[]::new);
    }

    private static ConfigurationException refusal(RedisSettings settings, String effect, String fix) {
        return new ConfigurationException("Redis at " + settings.seeds().get(0) + " is a proxy that sends a script to"
                + " the server of its first key, as twemproxy does, so " + effect + ". " + fix);
    }
}
