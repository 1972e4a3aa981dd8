package dev.holdfast.redis;

import dev.holdfast.redis.Operation.Kind;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.TimerThread;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The store's operations in the terms of {@code locks.lua}. */
final class RedisStore implements Store {
    /** How often a waiter asks while no wake-up can reach it. */
    private static final long POLL_MILLIS = 100;

    private final boolean redisson;
    private final Keys keys;
    private final Connector connector;
    private final Topology topology;
    private final Subscriber subscriber;
    private final @Nullable Replicated replicated;
    private final TimerThread timers = new TimerThread();

    private RedisStore(Connector connector, Keys keys, Topology topology, String clientId, Listener listener) {
        this.redisson = connector.settings().redisson();
        this.keys = keys;
        this.connector = connector;
        this.topology = topology;
        this.subscriber = new Subscriber(connector, topology, keys, clientId, listener);
        this.replicated = connector.settings().replicas() > 0 ? new Replicated() : null;
    }

    /** Connects, and blocks until a master has run the script. */
    static RedisStore open(RedisSettings settings, Access access, String clientId, Listener listener) {
        Keys keys = new Keys(settings.prefix());
        Connector connector = new Connector(settings, access);
        RedisStore store;
        try {
            store = new RedisStore(connector, keys, Topology.open(connector, keys), clientId, listener);
        } catch (RuntimeException e) {
            connector.close();
            throw e;
        }
        try {
            store.start(settings);
            return store;
        } catch (RuntimeException e) {
            store.close();
            throw e;
        }
    }

    @Override
    public Scheduler scheduler() {
        return timers;
    }

    @Override
    public CompletableFuture<Answer> acquire(Request request) {
        Words arguments = new Words(
                "acquire",
                request.id(),
                Long.toString(request.leaseMillis()),
                Records.encode(request.claimant()),
                request.queue() ? "1" : "0",
                Long.toString(request.ticket()),
                Integer.toString(request.spareTokens()));
        CompletableFuture<Answer> attempt = submit(
                Kind.ACQUIRE, new Operation<>(allKeys(request.name()), arguments, reply -> answer(request, reply)));
        return replicated == null ? attempt : replicated.grant(attempt, () -> release(request.name(), request.id()));
    }

    @Override
    public CompletableFuture<Boolean> renew(Renewal renewal) {
        String lease = Long.toString(renewal.leaseMillis());
        Renewal.Successor next = renewal.successor();
        Words arguments = next == null
                ? new Words("renew", renewal.id(), lease)
                : new Words(
                        "renew-as",
                        renewal.id(),
                        lease,
                        Long.toString(next.token()),
                        Long.toString(next.heldMillis()),
                        Records.encode(next.claimant()));
        CompletableFuture<Boolean> attempt = submit(
                Kind.RENEW,
                new Operation<>(lockKeys(renewal.name()), arguments, renewal.leaseMillis(), RedisStore::isOne));
        return replicated == null ? attempt : replicated.renewal(attempt);
    }

    @Override
    public CompletableFuture<Boolean> release(String name, String id) {
        watchRedisson(name, id, false);
        return submit(Kind.RELEASE, new Operation<>(allKeys(name), new Words("release", id), RedisStore::isOne));
    }

    @Override
    public CompletableFuture<Boolean> revoke(String name, String id) {
        return submit(Kind.RELEASE, new Operation<>(allKeys(name), new Words("revoke", id), RedisStore::isOne));
    }

    @Override
    public CompletableFuture<Optional<Holder>> holder(String name) {
        return submit(Kind.READ, new Operation<>(lockKeys(name), new Words("holder", ""), reply -> {
            List<?> parts = (List<?>) reply;
            return Optional.ofNullable(Records.holder(parts.subList(1, parts.size())));
        }));
    }

    @Override
    public void close() {
        timers.close();
        connector
                .ioThread()
                .submit(() -> {
                    subscriber.close();
                    topology.close();
                })
                .awaitUninterruptibly(1, TimeUnit.SECONDS);
        connector.close();
    }

    private <T> CompletableFuture<T> submit(Kind kind, Operation<T> operation) {
        return topology.submit(operation.as(kind));
    }

    private void start(RedisSettings settings) {
        timers.start();
        CompletableFuture<Void> subscribed = subscriber.start();
        new Preflight(settings, topology, this::holder).run();
        // Without wake-ups the client polls, so a subscription that hangs is no reason to fail.
        Scheduler.Timer limit = timers.at(timers.now() + settings.timeout().toNanos(), () -> subscribed.complete(null));
        subscribed.join();
        limit.cancel();
    }

    private Answer answer(Request request, Object reply) {
        if (reply instanceof Long token) {
            watchRedisson(request.name(), request.id(), false);
            return new Answer.Granted(token, 0, false);
        }
        List<?> parts = (List<?>) reply;
        boolean granted = parts.get(0).equals("granted");
        watchRedisson(request.name(), request.id(), !granted && request.queue() && isOne(parts.get(3)));
        if (granted) {
            return new Answer.Granted((Long) parts.get(1), Math.toIntExact((Long) parts.get(2)), isOne(parts.get(3)));
        }
        long retry = (Long) parts.get(2);
        return new Answer.Refused(
                Records.holder(parts.subList(4, parts.size())),
                (Long) parts.get(1),
                subscriber.isListening() ? retry : Math.min(retry, POLL_MILLIS));
    }

    private void watchRedisson(String name, String id, boolean wanted) {
        if (redisson) {
            subscriber.watch(name, id, wanted);
        }
    }

    private Words lockKeys(String name) {
        String lock = keys.lock(Keys.suffix(name));
        return redisson ? new Words(lock, name) : new Words(lock);
    }

    private Words allKeys(String name) {
        String suffix = Keys.suffix(name);
        return redisson
                ? new Words(keys.lock(suffix), name, keys.queue(suffix), keys.waiters(suffix))
                : new Words(keys.lock(suffix), keys.queue(suffix), keys.waiters(suffix));
    }

    private static boolean isOne(Object reply) {
        return (Long) reply == 1;
    }
}
