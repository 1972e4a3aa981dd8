package dev.holdfast.redis.store;

import dev.holdfast.redis.store.protocol.KeyLayout;
import dev.holdfast.redis.store.protocol.Operation.Kind;
import dev.holdfast.redis.store.protocol.RespArguments;
import dev.holdfast.redis.store.protocol.ScriptOperations;
import dev.holdfast.redis.store.topology.Topology;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a holder needs, in calls of one key each. While a slot migrates, Redis refuses a script that has several keys
 * unless all of them exist on one node.
 */
final class SingleKeyFallback {
    private final Topology topology;
    private final ScriptOperations operations;
    private final KeyLayout keys;
    private final boolean redisson;

    SingleKeyFallback(Topology topology, ScriptOperations operations, KeyLayout keys, boolean redisson) {
        this.topology = topology;
        this.operations = operations;
        this.keys = keys;
        this.redisson = redisson;
    }

    /** Only Redisson mode needs it: otherwise a renewal has one key as it is. */
    CompletableFuture<Boolean> renew(Renewal renewal) {
        Renewal plain = new Renewal(renewal.name(), renewal.id(), renewal.leaseMillis(), null);
        return topology.submit(
                        operations.renewKey(lock(renewal.name()), renewal).as(Kind.RENEW))
                .thenCombine(
                        topology.submit(
                                operations.renewKey(renewal.name(), plain).as(Kind.RENEW)),
                        Boolean::logicalAnd);
    }

    /** Removes a grant, and revokes it if there is a reason. It wakes no waiter of ours: they are polling. */
    CompletableFuture<Boolean> release(String name, String id, @Nullable String reason) {
        CompletableFuture<Boolean> lock = topology.submit(operations.drop(lock(name), id, reason));
        return redisson
                ? lock.thenCombine(
                        topology.submit(operations.dropShadow(name, id)),
                        (held, shadowHeld) -> held && (shadowHeld || reason != null))
                : lock;
    }

    /** Leaves out the queue, in which nobody can keep a place for as long as the migration lasts. */
    CompletableFuture<Occupancy> inspect(String name, int holders) {
        return topology.submit(operations.holders(new RespArguments(lock(name)), holders))
                .thenCompose(found -> redisson && found.holders().isEmpty()
                        ? topology.submit(operations.holders(new RespArguments(name), 1))
                        : CompletableFuture.completedFuture(found));
    }

    private String lock(String name) {
        return keys.lock(KeyLayout.suffix(name));
    }
}
