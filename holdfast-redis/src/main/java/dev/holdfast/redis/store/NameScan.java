package dev.holdfast.redis.store;

import dev.holdfast.redis.store.pipeline.RedisNode;
import dev.holdfast.redis.store.protocol.KeyLayout;
import dev.holdfast.redis.store.topology.Topology;
import dev.holdfast.spi.Names;
import dev.holdfast.util.Text;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the names that have a kind of key with {@code SCAN}, one master after another. A cursor is the number of the master, a digest of
 * its address and its own cursor, so it holds all the state there is.
 */
final class NameScan {
    /** It keeps one step, during which Redis serves nobody else, to about a millisecond. */
    private static final int MOST_KEYS = 1000;

    private static final Pattern CURSOR =
            Pattern.compile("(?<master>\\d{1,5})-(?<digest>\\p{XDigit}{1,8})-(?<at>\\d{1,20})");
    private static final Pattern GLOB = Pattern.compile("[\\\\*?\\[\\]]");

    private final Topology topology;
    private final String keyStart;
    private final String pattern;

    NameScan(Topology topology, String keyStart) {
        this.topology = topology;
        this.keyStart = keyStart;
        this.pattern = GLOB.matcher(keyStart).replaceAll("\\\\$0") + "*";
    }

    CompletableFuture<Names> step(String cursor, int count) {
        Matcher parts = CURSOR.matcher(cursor.isEmpty() ? "0-0-0" : cursor);
        if (!parts.matches()) {
            return CompletableFuture.failedFuture(new IllegalArgumentException(
                    Text.quote(cursor) + " is not a cursor. Pass the one from the last page, or none to start."));
        }
        List<RedisNode> masters = topology.masters();
        int index = Integer.parseInt(parts.group("master"));
        if (index >= masters.size()) {
            return CompletableFuture.completedFuture(new Names(List.of(), ""));
        }
        RedisNode master = masters.get(index);
        String digest = Integer.toHexString(master.address().toString().hashCode());
        // One server's cursor means nothing to its successor, which starts over.
        String at = digest.equals(parts.group("digest")) ? parts.group("at") : "0";
        String limit = Integer.toString(Math.max(1, Math.min(count, MOST_KEYS)));
        return master.command("SCAN", at, "MATCH", pattern, "COUNT", limit).thenApply(reply -> {
            List<String> names = ((List<?>) reply.get(1))
                    .stream()
                            .map(key -> KeyLayout.nameOf(keyStart, String.valueOf(key)))
                            .filter(name -> !name.isEmpty())
                            .toList();
            if (!"0".equals(reply.get(0))) {
                return new Names(names, index + "-" + digest + "-" + reply.get(0));
            }
            return new Names(names, index + 1 < masters.size() ? (index + 1) + "-0-0" : "");
        });
    }
}
