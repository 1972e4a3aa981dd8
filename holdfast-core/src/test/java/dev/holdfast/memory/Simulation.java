package dev.holdfast.memory;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.Client;
import dev.holdfast.engine.ClientBuilder;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** Real engines on one lock table and a clock that moves only when told, over links that a test can degrade. */
final class Simulation implements AutoCloseable {
    private static final Duration LINK_TIMEOUT = Duration.ofSeconds(1);

    final TestClock clock = new TestClock(true);
    final LockTable table = new LockTable(clock);

    private final List<Node> nodes = new ArrayList<>();

    Node addNode() {
        return addNode(new ClientBuilder());
    }

    Node addNode(ClientBuilder builder) {
        Node node = new Node(builder);
        nodes.add(node);
        return node;
    }

    void advance(Duration time) {
        clock.advance(time.toNanos());
    }

    @Override
    public void close() {
        nodes.forEach(node -> node.trips = () -> Trip.INSTANT);
        advance(LINK_TIMEOUT.multipliedBy(2));
        nodes.forEach(node -> node.client.close());
    }

    /** The fate of one operation: how long each way takes, or null where it is lost. */
    record Trip(Duration there, Duration back) {
        static final Trip INSTANT = new Trip(Duration.ZERO, Duration.ZERO);
        static final Trip LOST = new Trip(null, null);
    }

    /** A client and its link. */
    final class Node implements Store, Store.Listener {
        final Client client;
        final List<String> sent = new CopyOnWriteArrayList<>();

        volatile Supplier<Trip> trips = () -> Trip.INSTANT;
        volatile boolean deaf;

        private Listener engine;

        private Node(ClientBuilder builder) {
            client = builder.build((clientId, listener) -> {
                engine = listener;
                return this;
            });
        }

        @Override
        public Scheduler scheduler() {
            // The engine is not told that the clock is manual, so that it behaves as in production.
            return new Scheduler() {
                @Override
                public long now() {
                    return clock.now();
                }

                @Override
                public Timer at(long time, Runnable task) {
                    return clock.at(time, task);
                }

                @Override
                public void workStarted() {
                    clock.workStarted();
                }

                @Override
                public void workEnded() {
                    clock.workEnded();
                }
            };
        }

        @Override
        public CompletableFuture<Answer> acquire(Request request) {
            return send("acquire", () -> table.acquire(request, this));
        }

        @Override
        public CompletableFuture<Boolean> renew(Renewal renewal) {
            return send("renew", () -> table.renew(renewal));
        }

        @Override
        public CompletableFuture<Boolean> release(String name, String id) {
            return send("release", () -> table.release(name, id, false));
        }

        @Override
        public CompletableFuture<Boolean> revoke(String name, String id) {
            return send("revoke", () -> table.release(name, id, true));
        }

        @Override
        public CompletableFuture<Optional<Holder>> holder(String name) {
            return send("holder", () -> table.holder(name));
        }

        @Override
        public void close() {}

        @Override
        public void wake(String name) {
            if (!deaf) {
                engine.wake(name);
            }
        }

        @Override
        public void wakeAll() {
            engine.wakeAll();
        }

        @Override
        public void revoked(String name, String id) {
            engine.revoked(name, id);
        }

        private <T> CompletableFuture<T> send(String verb, Supplier<T> operation) {
            sent.add(verb);
            Trip trip = trips.get();
            CompletableFuture<T> reply = new CompletableFuture<>();
            if (trip.back == null) {
                after(LINK_TIMEOUT, () -> reply.completeExceptionally(new StoreUnavailableException("no answer")));
            }
            if (trip.there != null) {
                after(trip.there, () -> {
                    T result = operation.get();
                    if (trip.back != null) {
                        after(trip.back, () -> reply.complete(result));
                    }
                });
            }
            return reply;
        }

        private void after(Duration delay, Runnable task) {
            if (delay.isZero()) {
                task.run();
            } else {
                clock.at(clock.now() + delay.toNanos(), task);
            }
        }
    }
}
