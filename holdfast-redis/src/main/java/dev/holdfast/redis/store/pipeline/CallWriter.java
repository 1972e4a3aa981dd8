package dev.holdfast.redis.store.pipeline;

import dev.holdfast.redis.store.protocol.LockScript;
import dev.holdfast.redis.store.protocol.Operation;
import dev.holdfast.redis.store.protocol.RespArguments;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import io.netty.util.concurrent.EventExecutor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns operations into calls, writes them, and notes them as in flight. Only the I/O thread may use it. */
final class CallWriter {

    /** Hears, on the I/O thread, of a call's replies or of its failure. */
    interface Listener {
        void ended(WireCall call, @Nullable List<Object> replies, @Nullable Throwable failure);
    }

    private final LockScript script;
    private final InFlightCalls inFlight;
    private final EventExecutor ioThread;
    private final Listener onEnd;

    CallWriter(LockScript script, InFlightCalls inFlight, EventExecutor ioThread, Listener onEnd) {
        this.script = script;
        this.inFlight = inFlight;
        this.ioThread = ioThread;
        this.onEnd = onEnd;
    }

    /** Sends a batch as one call, or on a sharded server as one for each slot, and each unbatched operation as a call of its own. */
    void sendRound(
            StatefulRedisConnection<String, String> connection,
            List<Operation<?>> batch,
            List<Operation<?>> unbatched) {
        List<List<Operation<?>>> groups = new ArrayList<>();
        if (!batch.isEmpty()) {
            groups.addAll(script.isSharded() ? WireCall.bySlot(batch) : List.of(batch));
        }
        unbatched.forEach(operation -> groups.add(List.of(operation)));
        if (groups.size() == 1) {
            send(new WireCall(connection, groups.get(0), true), false);
            return;
        }
        List<RedisCommand<String, String, ?>> commands = new ArrayList<>();
        for (int i = 0; i < groups.size(); i++) {
            WireCall call = new WireCall(connection, groups.get(i), i == groups.size() - 1);
            if (call.isAsking()) {
                commands.add(asking());
            }
            commands.add(track(call, false));
        }
        connection.dispatch(commands);
    }

    void send(WireCall call, boolean withSource) {
        if (call.isAsking()) {
            call.connection.dispatch(asking());
        }
        call.connection.dispatch(track(call, withSource));
    }

    /** Its own reply says nothing: without it, the call that follows is redirected. */
    private static RedisCommand<String, String, ?> asking() {
        return RespArguments.command(CommandType.ASKING, List.of());
    }

    private RedisCommand<String, String, ?> track(WireCall call, boolean withSource) {
        inFlight.add(call);
        var command = call.encode(script, withSource);
        var unused = command.handle((replies, failure) -> {
            if (ioThread.inEventLoop()) {
                onEnd.ended(call, replies, failure);
            } else {
                ioThread.execute(() -> onEnd.ended(call, replies, failure));
            }
            return null;
        });
        return command;
    }
}
