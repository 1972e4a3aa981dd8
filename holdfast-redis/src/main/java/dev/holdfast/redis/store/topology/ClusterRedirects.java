package dev.holdfast.redis.store.topology;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.redis.store.connection.ErrorTranslator;
import dev.holdfast.redis.store.pipeline.RedisNode;
import dev.holdfast.redis.store.protocol.Operation;
import io.netty.util.concurrent.EventExecutor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Acts on a cluster's refusals. A call that got one of these never ran, so it may be sent again, and if it is given up
 * there is nothing to undo. Only the I/O thread may use it.
 */
final class ClusterRedirects {
    /** Enough for a slot that moves at the usual pace, and soon enough to tell a call with no wait the true cause. */
    private static final long LIMIT_NANOS = MILLISECONDS.toNanos(400);

    private static final int QUICK_HOPS = 4;
    private static final long PAUSE_MILLIS = 20;

    private final ClusterTopology cluster;
    private final EventExecutor ioThread;

    ClusterRedirects(ClusterTopology cluster, EventExecutor ioThread) {
        this.cluster = cluster;
        this.ioThread = ioThread;
    }

    /** Takes over the operations if the error is one of a cluster's. */
    boolean follow(RedisNode from, List<Operation<?>> operations, String error) {
        String[] words = error.split(" ", -1);
        switch (words[0]) {
            case "MOVED" -> {
                cluster.moved(Integer.parseInt(words[1]), target(from, words[2]));
                operations.forEach(operation -> hop(from, operation, null));
            }
            case "ASK", "TRYAGAIN" -> {
                Operation<?> first = operations.get(0);
                if (operations.size() > 1) {
                    // The answer may be true of only some of their keys.
                    operations.forEach(operation -> hop(from, operation, null));
                } else if (words[0].equals("ASK")) {
                    hop(from, first, target(from, words[2]));
                } else if (!first.goKeyByKey()) {
                    hop(from, first, null);
                }
            }
            case "CLUSTERDOWN" -> {
                cluster.down(from);
                RuntimeException down = ErrorTranslator.notSent(from.failures().ofReply(error));
                operations.forEach(operation -> operation.fail(down));
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private void hop(RedisNode from, Operation<?> operation, @Nullable ServerAddress importer) {
        Operation.Redirection redirection =
                operation.redirection == null ? new Operation.Redirection() : operation.redirection;
        operation.redirection = redirection;
        redirection.asking = importer != null;
        if (++redirection.hops <= QUICK_HOPS) {
            cluster.resend(operation, importer);
        } else if (System.nanoTime() - redirection.since < LIMIT_NANOS) {
            var unused = ioThread.schedule(() -> cluster.resend(operation, importer), PAUSE_MILLIS, MILLISECONDS);
        } else {
            String what = "is migrating slot " + operation.keys().slot() + ", and cannot serve this until that ends."
                    + " If it is stuck, run redis-cli --cluster fix.";
            operation.fail(ErrorTranslator.notSent(from.failures().unavailable(what, null)));
        }
    }

    private ServerAddress target(RedisNode from, String endpoint) {
        int colon = endpoint.lastIndexOf(':');
        String host = endpoint.substring(0, colon);
        ServerAddress named = from.address().neighbour(host, Integer.parseInt(endpoint.substring(colon + 1)));
        return host.equals(ServerAddress.UNKNOWN_HOST)
                ? cluster.guess(from, named.port()).orElse(named)
                : named;
    }
}
