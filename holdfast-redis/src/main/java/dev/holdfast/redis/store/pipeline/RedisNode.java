package dev.holdfast.redis.store.pipeline;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.redis.store.connection.Connector;
import dev.holdfast.redis.store.connection.ErrorTranslator;
import dev.holdfast.redis.store.protocol.LockScript;
import dev.holdfast.redis.store.protocol.Operation;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One server, and the pipeline to it. Where replicas must confirm, grants and renewals each get a further pipeline,
 * because {@code WAIT} blocks its connection.
 */
public final class RedisNode {

    /** Hears what a node's pipelines cannot deal with themselves, on the I/O thread. */
    public interface Observer {
        Observer NONE = new Observer() {};

        /** The node is silent, out of reach or no longer a master. */
        default void troubled(RedisNode node) {}

        /** A new connection to the node's address may have reached another server than the one before. */
        default void reachedAnother(RedisNode node) {}

        /** Takes over the operations of a call that got this error, or returns false. */
        default boolean redirects(RedisNode from, List<Operation<?>> operations, String error) {
            return false;
        }
    }

    private final ServerAddress address;
    private final Connector connector;
    private final ErrorTranslator failures;
    private final Supplier<CompletableFuture<StatefulRedisConnection<String, String>>> dialler;
    private final Observer observer;
    private final Pipeline main;
    private final Pipeline grants;
    private final Pipeline renewals;

    /** It connects at its first use. The history's large calls, and their refusals, must not hold up a lock's. */
    private final Pipeline history;

    private final List<Pipeline> pipelines;

    private RedisNode(
            ServerAddress address,
            ErrorTranslator failures,
            Supplier<CompletableFuture<StatefulRedisConnection<String, String>>> dialler,
            Connector connector,
            LockScript script,
            int replicas,
            Observer observer) {
        this.address = address;
        this.connector = connector;
        this.failures = failures;
        this.dialler = dialler;
        this.observer = observer;
        main = new Pipeline(this, connector, script, null);
        grants = replicas == 0
                ? main
                : new Pipeline(this, connector, script, new ReplicaConfirmations(replicas, failures));
        renewals = replicas == 0
                ? main
                : new Pipeline(this, connector, script, new ReplicaConfirmations(replicas, failures));
        history = new Pipeline(this, connector, script, null);
        pipelines = Stream.of(main, grants, renewals, history).distinct().toList();
    }

    public static RedisNode master(ServerAddress address, Connector connector, LockScript script, Observer observer) {
        return new RedisNode(
                address,
                connector.failures(address),
                () -> connector.connect(address),
                connector,
                script,
                connector.settings().replicas(),
                observer);
    }

    /** Returns a Sentinel, which takes only plain commands. */
    public static RedisNode sentinel(ServerAddress address, Connector connector, LockScript script) {
        return new RedisNode(
                address,
                connector.sentinelFailures(address),
                () -> connector.connectSentinel(address),
                connector,
                script,
                0,
                Observer.NONE);
    }

    public ServerAddress address() {
        return address;
    }

    public ErrorTranslator failures() {
        return failures;
    }

    /** Opens its connections ahead of their first use. One may be open already. */
    public RedisNode start(@Nullable StatefulRedisConnection<String, String> first) {
        pipelines.stream()
                .filter(pipeline -> pipeline != history)
                .forEach(pipeline -> pipeline.start(pipeline == main ? first : null));
        return this;
    }

    public <T> CompletableFuture<T> submit(Operation<T> operation) {
        Pipeline pipeline = switch (operation.kind) {
            case ACQUIRE -> grants;
            case RENEW -> renewals;
            case HISTORY -> history;
            case RELEASE, OTHER -> main;
        };
        pipeline.submit(operation);
        return operation.result();
    }

    /** Sends one plain command. A reply that is not a list is read as a list of one. */
    public CompletableFuture<List<Object>> command(String name, String... arguments) {
        return submit(Operation.command(name, arguments));
    }

    // The rest belongs to the I/O thread.

    /** Leaves a server that is no longer a master. What is unsent goes to {@code onUnsent}, unless it was for this one. */
    public void retire(Consumer<Operation<?>> onUnsent) {
        RuntimeException why = failures.unavailable("is no longer the master", null);
        for (Pipeline pipeline : pipelines) {
            pipeline.close(why, operation -> {
                if (operation.command == null) {
                    onUnsent.accept(operation);
                } else {
                    operation.fail(why);
                }
            });
        }
    }

    public void close() {
        RuntimeException why = new StoreUnavailableException(connector.whyEnded());
        pipelines.forEach(pipeline -> {
            pipeline.close(why, connector::refuse);
            pipeline.failUnfinished(why);
        });
    }

    public boolean isIdle() {
        return pipelines.stream().allMatch(Pipeline::isIdle);
    }

    public boolean isConnected() {
        return main.isConnected();
    }

    public CompletableFuture<StatefulRedisConnection<String, String>> connect() {
        return dialler.get();
    }

    void troubled() {
        observer.troubled(this);
    }

    void reachedAnother() {
        observer.reachedAnother(this);
    }

    boolean redirects(List<Operation<?>> operations, String error) {
        return observer.redirects(this, operations, error);
    }
}
