package dev.holdfast.redis;

import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.TimerThread;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The store's operations in the terms of {@code locks.lua}. */
final class RedisStore implements Store {
    /** How often a waiter asks while no wake-up can reach it. */
    private static final long POLL_MILLIS = 100;

    private final boolean redisson;
    private final Keys keys;
    private final Connector connector;
    private final Pipeline pipeline;
    private final Subscriber subscriber;
    private final TimerThread timers = new TimerThread();

    private RedisStore(
            RedisSettings settings, Connector connector, Failures failures, String clientId, Listener listener) {
        this.redisson = settings.redisson();
        this.keys = new Keys(settings.prefix());
        this.connector = connector;
        this.pipeline = new Pipeline(connector, settings, new Script(settings, keys), failures);
        this.subscriber = new Subscriber(connector, keys, clientId, listener);
    }

    /** Connects and runs the script once, so that whatever is wrong shows now and not at the first lock. */
    static RedisStore open(RedisSettings settings, String clientId, Listener listener) {
        Failures failures = new Failures(settings);
        Connector connector = new Connector(settings);
        StatefulRedisConnection<String, String> first;
        try {
            first = connector.connect().join();
        } catch (RuntimeException e) {
            connector.close();
            throw failures.ofConnect(e);
        }
        RedisStore store = new RedisStore(settings, connector, failures, clientId, listener);
        try {
            store.start(first, settings);
            return store;
        } catch (CompletionException e) {
            store.close();
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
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
        return pipeline.submit(new Operation<>(allKeys(request.name()), arguments, reply -> answer(request, reply)));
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
        return pipeline.submitRenewal(
                new Operation<>(lockKeys(renewal.name()), arguments, renewal.leaseMillis(), RedisStore::isOne));
    }

    @Override
    public CompletableFuture<Boolean> release(String name, String id) {
        watchRedisson(name, id, false);
        return pipeline.submit(new Operation<>(allKeys(name), new Words("release", id), RedisStore::isOne));
    }

    @Override
    public CompletableFuture<Boolean> revoke(String name, String id) {
        return pipeline.submit(new Operation<>(allKeys(name), new Words("revoke", id), RedisStore::isOne));
    }

    @Override
    public CompletableFuture<Optional<Holder>> holder(String name) {
        return pipeline.submit(new Operation<>(lockKeys(name), new Words("holder", ""), reply -> {
            List<?> parts = (List<?>) reply;
            return Optional.ofNullable(Records.holder(parts.subList(1, parts.size())));
        }));
    }

    @Override
    public void close() {
        timers.close();
        subscriber.close();
        pipeline.close();
        connector.close();
    }

    private void start(StatefulRedisConnection<String, String> first, RedisSettings settings) {
        timers.start();
        pipeline.start(first);
        CompletableFuture<Void> subscribed = subscriber.start();
        holder(keys.lock("probe")).join();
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
