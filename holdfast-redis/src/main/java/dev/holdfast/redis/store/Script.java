package dev.holdfast.redis.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lettuce.core.codec.Base16;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Makes calls of {@code locks.lua}. */
final class Script {
    private static final String TEXT = asFunction(
                    "loadContended",
                    asFunction("loadQueues", load("queue.lua"))
                            + asFunction("loadShared", load("shared.lua"))
                            + asFunction("loadAdmin", load("admin.lua"))
                            + load("contended.lua"))
            + load("locks.lua");
    private static final Words SOURCE = new Words(TEXT);
    private static final Words DIGEST = new Words(Base16.digest(TEXT.getBytes(UTF_8)));

    private final Keys keys;
    private final String counter;
    private final boolean sharded;
    private final Words settings;

    Script(RedisSettings redis, Keys keys, Sharding sharding) {
        this.keys = keys;
        this.counter = keys.counter();
        this.sharded = sharding != Sharding.NONE;
        String interop = redis.layout() == RedisSettings.Layout.CLUSTER ? "redisson-cluster" : "redisson";
        this.settings = new Words(
                redis.prefix(), redis.redisson() ? interop : "plain", sharding == Sharding.CHOSEN ? counter : "");
    }

    /** Tells whether one call may touch only one slot. */
    boolean isSharded() {
        return sharded;
    }

    /** Returns one call for all these operations. Sending the source also caches it, so SCRIPT is never needed. */
    AsyncCommand<String, String, List<Object>> call(List<Operation<?>> operations, boolean withSource) {
        int keyCount = 1;
        for (Operation<?> operation : operations) {
            keyCount += operation.keys().count();
        }
        List<Words> parts = new ArrayList<>(4 + 2 * operations.size());
        parts.add(withSource ? SOURCE : DIGEST);
        // The counter goes first, so that a proxy that routes by the first key sends every call to one server.
        parts.add(new Words(Integer.toString(keyCount), sharded ? counterInSlot(operations) : counter));
        operations.forEach(operation -> parts.add(operation.keys()));
        parts.add(settings);
        addArguments(operations, parts);
        return new AsyncCommand<>(new Command<>(
                withSource ? CommandType.EVAL : CommandType.EVALSHA,
                new NestedMultiOutput<>(StringCodec.UTF8),
                Words.join(parts)));
    }

    private static void addArguments(List<Operation<?>> operations, List<Words> parts) {
        for (int i = 0, runEnd = 0; i < operations.size(); i++) {
            Operation<?> operation = operations.get(i);
            if (operation.joinsRun && i >= runEnd) {
                long lease = operation.leaseMillis();
                runEnd = i + 1;
                while (runEnd < operations.size()
                        && operations.get(runEnd).joinsRun
                        && operations.get(runEnd).leaseMillis() == lease) {
                    runEnd++;
                }
                parts.add(new Words("renew", Integer.toString(runEnd - i), Long.toString(lease)));
            }
            parts.add(operation.arguments());
        }
    }

    /** A call that draws no token names its first key twice, and so stays one that a migrating slot accepts. */
    private String counterInSlot(List<Operation<?>> operations) {
        Words first = operations.get(0).keys();
        for (Operation<?> operation : operations) {
            if (operation.kind == Operation.Kind.ACQUIRE) {
                return keys.counter(first.slot());
            }
        }
        return first.first();
    }

    private static String asFunction(String function, String body) {
        return "local function " + function + "(...)\n" + body + "end\n";
    }

    private static String load(String name) {
        try (InputStream in = requireNonNull(Script.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
