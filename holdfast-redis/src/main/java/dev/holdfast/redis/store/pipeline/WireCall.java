package dev.holdfast.redis.store.pipeline;

import dev.holdfast.redis.store.protocol.LockScript;
import dev.holdfast.redis.store.protocol.Operation;
import dev.holdfast.redis.store.protocol.RespArguments;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.protocol.AsyncCommand;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One command on the wire, and the operations that wait for its reply. */
final class WireCall {
    final StatefulRedisConnection<String, String> connection;
    final List<Operation<?>> operations;
    /** Whether this is the last of the calls that left together. */
    final boolean endsRound;

    // Set as it is sent.
    long sentAt;
    /** Whether it is one operation, with no call ahead of it. */
    boolean alone;

    WireCall(StatefulRedisConnection<String, String> connection, List<Operation<?>> operations, boolean endsRound) {
        this.connection = connection;
        this.operations = operations;
        this.endsRound = endsRound;
    }

    /** Divides a batch into the groups that a sharded server takes in one call each. */
    static List<List<Operation<?>>> bySlot(List<Operation<?>> batch) {
        Map<Integer, List<Operation<?>>> groups = new LinkedHashMap<>();
        for (Operation<?> operation : batch) {
            groups.computeIfAbsent(operation.keys().slot(), slot -> new ArrayList<>(2))
                    .add(operation);
        }
        return new ArrayList<>(groups.values());
    }

    AsyncCommand<String, String, List<Object>> encode(LockScript script, boolean withSource) {
        Operation<?> first = operations.get(0);
        return first.command == null
                ? script.call(operations, withSource)
                : RespArguments.command(first.command, List.of(first.arguments()));
    }

    boolean isPlainCommand() {
        return operations.get(0).command != null;
    }

    boolean isAsking() {
        Operation.Redirection redirection = operations.get(0).redirection;
        return redirection != null && redirection.asking;
    }

    void fail(RuntimeException failure) {
        operations.forEach(operation -> operation.fail(failure));
    }
}
