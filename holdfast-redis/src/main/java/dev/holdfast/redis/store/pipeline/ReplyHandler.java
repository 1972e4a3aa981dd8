package dev.holdfast.redis.store.pipeline;

import dev.holdfast.redis.store.connection.Dialler;
import dev.holdfast.redis.store.connection.ErrorTranslator;
import dev.holdfast.redis.store.connection.ReconnectingConnection;
import dev.holdfast.redis.store.protocol.Operation;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives a pipeline's operations their outcomes, and acts on what the server says about itself. Only the I/O thread may
 * use it.
 */
final class ReplyHandler {
    /** Callers that a reply has woken get to send after this many, so that Redis works while the rest are woken. */
    private static final int STAGGER = 32;

    private final RedisNode node;
    private final ErrorTranslator failures;
    private final Dialler dialler;
    private final ReconnectingConnection<StatefulRedisConnection<String, String>> link;
    private final CallWriter writer;
    private final @Nullable ReplicaConfirmations confirmations;
    private final Runnable flush;

    private Dialler.@Nullable Peer peer;
    /** Whether a connection was left because its server could not serve, and no other has served since. */
    private boolean seekingMaster;

    ReplyHandler(
            RedisNode node,
            Dialler dialler,
            ReconnectingConnection<StatefulRedisConnection<String, String>> link,
            CallWriter writer,
            @Nullable ReplicaConfirmations confirmations,
            Runnable flush) {
        this.node = node;
        this.failures = node.failures();
        this.dialler = dialler;
        this.link = link;
        this.writer = writer;
        this.confirmations = confirmations;
        this.flush = flush;
    }

    /** Notes where replies will come from. While it seeks a master, a new server counts only once it has served. */
    void connected(StatefulRedisConnection<String, String> fresh) {
        Dialler.Peer former = peer;
        peer = dialler.peerOf(fresh);
        if (former != null && !former.equals(peer) && !seekingMaster) {
            node.reachedAnother();
        }
    }

    /** Takes the server's answer to a call: its replies, or an error. */
    void answered(WireCall call, @Nullable List<Object> replies, @Nullable Throwable failure) {
        if (failure != null) {
            failed(call, failure);
        } else if (replies != null && call.isPlainCommand()) {
            call.operations.get(0).complete(replies);
        } else if (replies == null || replies.size() != call.operations.size()) {
            call.fail(failures.unavailable("sent a reply that is not the script's", null));
            link.drop();
        } else {
            for (int i = 0; i < replies.size(); i++) {
                deliver(call, call.operations.get(i), replies.get(i));
                if (i % STAGGER == STAGGER - 1 && confirmations == null) {
                    flush.run();
                }
            }
        }
        if (seekingMaster && failure == null && link.uses(call.connection)) {
            seekingMaster = false;
            node.reachedAnother();
        }
    }

    private void failed(WireCall call, Throwable failure) {
        String said = String.valueOf(failure.getMessage());
        if (failure instanceof RedisNoScriptException) {
            writer.send(call, true);
        } else if (call.operations.size() > 1 && ErrorTranslator.isForbidden(failure)) {
            // Redis refuses a whole call for one key that the user may not touch.
            call.operations.forEach(
                    operation -> writer.send(new WireCall(call.connection, List.of(operation), true), false));
        } else if (call.isPlainCommand()) {
            call.fail(failures.ofCommand(failure, String.valueOf(call.operations.get(0).command)));
            leaveIfUnfit(call, said);
        } else if (!node.redirects(call.operations, said)) {
            call.fail(failures.ofScript(failure));
            leaveIfUnfit(call, said);
        }
    }

    private void deliver(WireCall call, Operation<?> operation, Object reply) {
        if (reply instanceof List<?> parts && !parts.isEmpty() && "error".equals(parts.get(0))) {
            String error = String.valueOf(parts.get(1));
            operation.fail(failures.ofReply(error));
            leaveIfUnfit(call, error);
        } else if (operation.mustBeResent(reply)) {
            // One that has timed out meanwhile must not run after its caller has cleaned up.
            if (!operation.result().isDone()) {
                var unused = node.submit(operation);
            }
        } else if (confirmations == null) {
            operation.complete(reply);
        } else {
            confirmations.take(operation, reply, call.connection);
        }
    }

    /** After a failover the same address may lead to the new master, but only on a new connection. */
    private void leaveIfUnfit(WireCall call, String error) {
        if (ErrorTranslator.cannotServe(error) && link.uses(call.connection)) {
            seekingMaster = true;
            dialler.avoid(call.connection);
            link.drop();
            node.troubled();
        } else if (error.contains("cluster is down")) {
            // With cluster-allow-reads-when-down, a node that is cut off says so only from inside the script.
            node.troubled();
        }
    }
}
