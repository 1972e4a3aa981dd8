package dev.holdfast.redis.store.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.redis.store.config.RedisSettings;
import io.lettuce.core.codec.Base16;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Makes calls of {@code locks.lua}. */
public final class LockScript {
    private static final String TEXT = asFunction(
                    "loadContended",
                    asFunction("loadHeartbeats", load("heartbeat.lua"))
                            + asFunction("handOn", load("handon.lua"))
                            + asFunction("loadQueues", load("queue.lua"))
                            + asFunction("loadShared", load("shared.lua"))
                            + asFunction(
                                    "loadAdmin", asFunction("loadHistory", load("history.lua")) + load("admin.lua"))
                            + load("contended.lua"))
            + load("locks.lua");
    private static final RespArguments SOURCE = new RespArguments(TEXT);
    private static final RespArguments DIGEST = new RespArguments(Base16.digest(TEXT.getBytes(UTF_8)));

    private final KeyLayout keys;
    private final String counter;
    private final boolean sharded;
    private final RespArguments settings;

    public LockScript(RedisSettings redis, KeyLayout keys, Sharding sharding) {
        this.keys = keys;
        this.counter = keys.counter();
        this.sharded = sharding != Sharding.NONE;
        String interop = redis.layout() == RedisSettings.Layout.CLUSTER ? "redisson-cluster" : "redisson";
        this.settings = new RespArguments(
                redis.prefix(), redis.redisson() ? interop : "plain", sharding == Sharding.CHOSEN ? counter : "");
    }

    /** Tells whether one call may touch only one slot. */
    public boolean isSharded() {
        return sharded;
    }

    /** Returns one call for all these operations. Sending the source also caches it, so SCRIPT is never needed. */
    public AsyncCommand<String, String, List<Object>> call(List<Operation<?>> operations, boolean withSource) {
        int keyCount = 1;
        for (Operation<?> operation : operations) {
            keyCount += operation.keys().count();
        }
        List<RespArguments> parts = new ArrayList<>(4 + 2 * operations.size());
        parts.add(withSource ? SOURCE : DIGEST);
        // The counter goes first, so that a proxy that routes by the first key sends every call to one server.
        parts.add(new RespArguments(Integer.toString(keyCount), sharded ? counterInSlot(operations) : counter));
        operations.forEach(operation -> parts.add(operation.keys()));
        parts.add(settings);
        addArguments(operations, parts);
        return RespArguments.command(withSource ? CommandType.EVAL : CommandType.EVALSHA, parts);
    }

    private static void addArguments(List<Operation<?>> operations, List<RespArguments> parts) {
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
                parts.add(new RespArguments("renew", Integer.toString(runEnd - i), Long.toString(lease)));
            }
            parts.add(operation.arguments());
        }
    }

    /** A call that draws no token names its first key twice, and so stays one that a migrating slot accepts. */
    private String counterInSlot(List<Operation<?>> operations) {
        RespArguments first = operations.get(0).keys();
        for (Operation<?> operation : operations) {
            if (operation.kind == Operation.Kind.ACQUIRE || operation.handsOn) {
                return keys.counter(first.slot());
            }
        }
        return first.first();
    }

    private static String asFunction(String function, String body) {
        return "local function " + function + "(...)\n" + body + "end\n";
    }

    private static String load(String name) {
        try (InputStream in = requireNonNull(LockScript.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
