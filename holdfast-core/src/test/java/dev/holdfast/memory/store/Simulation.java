package dev.holdfast.memory.store;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.client.Client;
import dev.holdfast.engine.client.ClientBuilder;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.DelayedReleaseStore;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.MarkStore;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.RevocableStore;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.Validity;
import dev.holdfast.util.Retries;
import dev.holdfast.util.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** Real engines on one lock table and a clock that moves only when told, over links that a test can degrade. */
public final class Simulation implements AutoCloseable {
    private static final Duration LINK_TIMEOUT = Duration.ofSeconds(1);

    private static final Duration PLACE = Duration.ofMillis(1500);

    final TestClock clock = new TestClock(true);
    final LockTable table = new LockTable(clock);
    public final SimulatedThreads threads = new SimulatedThreads(clock.retries());

    private final List<Node> nodes = new ArrayList<>();
    private final Map<String, Long> lastRemovedTokens = new ConcurrentHashMap<>();

    public Node addNode() {
        return addNode(new ClientBuilder());
    }

    public Node addNode(ClientBuilder builder) {
        Node node = new Node(builder);
        nodes.add(node);
        return node;
    }

    public void advance(Duration time) {
        threads.awaitRest();
        clock.advance(time.toNanos());
        threads.awaitRest();
    }

    /** Makes time pass with no timer running, as in a frozen process. */
    public void pause(Duration time) {
        clock.pause(time.toNanos());
    }

    /** Starts a thread for blocking calls, for which the clock waits. */
    public CompletableFuture<Void> start(SimulatedThreads.Body body) {
        return threads.start(body);
    }

    public Optional<Holder> holder(String name) {
        return table.holder(name);
    }

    public Map<String, String> notices() {
        return table.notices();
    }

    /** Blocks one of the {@link #threads} until the clock has moved this far. */
    public void sleep(Duration time) {
        CompletableFuture<Void> over = new CompletableFuture<>();
        clock.at(clock.now() + time.toNanos(), thenRest(() -> over.complete(null)));
        over.join();
    }

    public long now() {
        return clock.now();
    }

    public int timersSet() {
        return clock.size();
    }

    public Retries retries() {
        return clock.retries();
    }

    public int namesInStore() {
        return table.size();
    }

    public List<Holder> holders(String name) {
        return table.inspect(name, Integer.MAX_VALUE, 0).holders();
    }

    /** Asks a holder to give up its lease, as a revocation does first. */
    public void recall(String name, String id, long token, String reason) {
        table.recall(name, id, token, reason);
    }

    /** Tells whether the grant with this token, or a later one, was taken from the store behind its holder's back. */
    public boolean wasRemoved(String name, long token) {
        return token <= lastRemovedTokens.getOrDefault(name, 0L);
    }

    private boolean remove(String name, String id, String reason) {
        holders(name).stream()
                .map(Holder::entry)
                .filter(entry -> entry.id().equals(id))
                .forEach(entry -> lastRemovedTokens.merge(name, entry.token() + entry.spareTokens(), Math::max));
        return table.revoke(name, id, reason);
    }

    /** Keeps the clock from moving on while a thread that the timer has woken still runs. */
    private Runnable thenRest(Runnable timer) {
        return () -> {
            timer.run();
            threads.awaitRest();
        };
    }

    @Override
    public void close() {
        nodes.forEach(node -> node.trips = () -> Trip.INSTANT);
        advance(LINK_TIMEOUT.multipliedBy(2));
        nodes.forEach(node -> node.client.close());
        threads.close();
    }

    /** The fate of one operation: how long each way takes, or null where it is lost. */
    public record Trip(Duration there, Duration back) {
        public static final Trip INSTANT = new Trip(Duration.ZERO, Duration.ZERO);
        public static final Trip LOST = new Trip(null, null);
    }

    private record Place(Request request, long ticket, long lapses) {
        boolean mayBeGranted(long now) {
            return request.handOff() != null && request.share().equals(Share.EXCLUSIVE) && lapses > now;
        }

        Request unasked(long now) {
            long millis = LeaseSettings.millis(lapses - now);
            int spare = request.handOff().spareTokens();
            return new Request(
                    request.name(),
                    request.id(),
                    millis,
                    request.claimant(),
                    request.share(),
                    true,
                    ticket,
                    spare,
                    null,
                    null);
        }
    }

    /** A client and its link. */
    public final class Node implements RevocableStore, MarkStore, NoticeStore, DelayedReleaseStore, Store.Listener {
        public final Client client;
        public final List<String> sent = new CopyOnWriteArrayList<>();

        public volatile Supplier<Trip> trips = () -> Trip.INSTANT;
        public volatile boolean deaf;
        /** Whether a wake-up becomes a short grant, whose news takes the way back of a trip, as Redis can do it. */
        public volatile boolean direct;

        private final Map<String, Place> places = new ConcurrentHashMap<>();

        private Listener engine;
        private String clientId;

        private Node(ClientBuilder builder) {
            client = builder.build(scheduler(), (id, listener) -> {
                clientId = id;
                engine = listener;
                return this;
            });
        }

        private Scheduler scheduler() {
            return new Scheduler() {
                @Override
                public long now() {
                    return clock.now();
                }

                @Override
                public long set(long time, Runnable task, boolean urgent) {
                    return clock.set(time, thenRest(task), urgent);
                }

                @Override
                public Retries retries() {
                    return clock.retries();
                }

                @Override
                public void cancel(long time, long number) {
                    clock.cancel(time, number);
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
            return send("acquire", () -> {
                places.remove(request.id());
                Answer answer = table.acquire(request, this);
                if (direct && answer instanceof Answer.Refused refused && request.queue()) {
                    places.put(request.id(), new Place(request, refused.ticket(), now() + PLACE.toNanos()));
                } else if (direct && answer instanceof Answer.Granted granted && granted.spareTokens() == 0) {
                    Renewal.Successor asker = new Renewal.Successor(request.claimant(), granted.token(), 0);
                    table.renew(new Renewal(request.name(), request.id(), 1, asker));
                }
                return answer;
            });
        }

        @Override
        public CompletableFuture<Validity> renew(Renewal renewal) {
            return send("renew", () -> Validity.of(table.renew(renewal)));
        }

        @Override
        public CompletableFuture<Boolean> release(String name, String id) {
            return send("release", () -> {
                places.remove(id);
                return table.release(name, id);
            });
        }

        @Override
        public CompletableFuture<Boolean> revoke(String name, String id, String reason) {
            return send("revoke", () -> remove(name, id, reason));
        }

        @Override
        public CompletableFuture<Boolean> recall(String name, String id, long token, String reason) {
            return send("recall", () -> table.recall(name, id, token, reason));
        }

        @Override
        public CompletableFuture<Occupancy> inspect(String name, int holders, int places) {
            return send("inspect", () -> table.inspect(name, holders, places));
        }

        @Override
        public CompletableFuture<Names> names(String cursor, int count) {
            return send("names", () -> table.names(cursor, count));
        }

        @Override
        public CompletableFuture<Optional<Mark>> mark(String name) {
            return send("mark", () -> table.mark(name));
        }

        @Override
        public CompletableFuture<Boolean> setMark(String name, String id, Mark mark, boolean onlyRaise) {
            return send("setMark", () -> table.setMark(name, id, mark, onlyRaise));
        }

        @Override
        public CompletableFuture<Names> markedNames(long least, String cursor, int count) {
            return send("markedNames", () -> table.markedNames(cursor, count));
        }

        @Override
        public CompletableFuture<Boolean> releaseAfter(Renewal last) {
            return send("releaseAfter", () -> table.releaseAfter(last));
        }

        @Override
        public CompletableFuture<Boolean> post(String notice) {
            return send("post", () -> table.post(clientId, notice));
        }

        @Override
        public CompletableFuture<Map<String, String>> notices() {
            return send("notices", () -> table.notices());
        }

        @Override
        public void close() {}

        @Override
        public void wake(String name, String id) {
            Place place = places.remove(id);
            if (place != null
                    && place.mayBeGranted(now())
                    && table.acquire(place.unasked(now()), this) instanceof Answer.Granted grant) {
                Answer.Granted news = new Answer.Granted(
                        grant.token(), grant.spareTokens(), grant.othersWait(), new Validity(true, PLACE.toNanos()));
                Duration way = trips.get().back();
                if (!deaf && way != null) {
                    after(
                            way,
                            () -> engine.granted(
                                    name, id, place.request.handOff().attempt(), news));
                }
            } else if (!deaf) {
                engine.wake(name, id);
            }
        }

        @Override
        public void wakeAll() {
            engine.wakeAll();
        }

        @Override
        public void revoked(String name, String id, long token, String reason) {
            if (!deaf) {
                engine.revoked(name, id, token, reason);
            }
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
                    CompletableFuture<T> result = new CompletableFuture<T>().completeAsync(operation, Runnable::run);
                    if (trip.back != null) {
                        after(trip.back, () -> reply.completeAsync(result::join, Runnable::run));
                    }
                });
            }
            return reply;
        }

        private void after(Duration delay, Runnable task) {
            if (delay.isZero()) {
                task.run();
            } else {
                clock.at(clock.now() + delay.toNanos(), thenRest(task));
            }
        }
    }
}
