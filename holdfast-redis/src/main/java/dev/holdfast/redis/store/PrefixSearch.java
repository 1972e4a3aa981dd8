package dev.holdfast.redis.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.redis.store.pipeline.RedisNode;
import dev.holdfast.util.Futures;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the prefixes under which locks have ever been granted, by their token counters. */
final class PrefixSearch {
    private static final Pattern COUNTER = Pattern.compile("(.*)token(?::\\{\\d+})?", Pattern.DOTALL);

    /** Half a million keys on each master. */
    private static final int MOST_STEPS = 500;

    private static final int MOST_CANDIDATES = 1000;

    private final Set<String> tried = ConcurrentHashMap.newKeySet();
    private final Set<String> found = new ConcurrentSkipListSet<>();

    private PrefixSearch(String own) {
        tried.add(own);
    }

    static CompletableFuture<List<String>> besides(String own, List<RedisNode> masters) {
        PrefixSearch search = new PrefixSearch(own);
        return Futures.all(masters.stream().map(master -> search.scan(master, "0", MOST_STEPS)))
                .thenApply(done -> List.copyOf(search.found));
    }

    private CompletableFuture<Void> scan(RedisNode master, String cursor, int stepsLeft) {
        return master.command("SCAN", cursor, "MATCH", "*token*", "COUNT", "1000")
                .thenCompose(reply -> Futures.all(
                                ((List<?>) reply.get(1)).stream().map(key -> check(master, String.valueOf(key))))
                        .thenCompose(checked -> "0".equals(reply.get(0)) || stepsLeft == 1
                                ? completedFuture(null)
                                : scan(master, String.valueOf(reply.get(0)), stepsLeft - 1)));
    }

    /** The application may have tokens of its own. Ours is a time in microseconds, which has 16 digits. */
    private CompletableFuture<Boolean> check(RedisNode master, String key) {
        Matcher counter = COUNTER.matcher(key);
        if (!counter.matches() || tried.size() > MOST_CANDIDATES || !tried.add(counter.group(1))) {
            return completedFuture(false);
        }
        return master.command("GET", key)
                .thenApply(value -> String.valueOf(value.get(0)).matches("\\d{16}") && found.add(counter.group(1)))
                .exceptionally(notReadable -> false);
    }
}
