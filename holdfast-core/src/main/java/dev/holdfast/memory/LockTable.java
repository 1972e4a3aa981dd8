package dev.holdfast.memory;

import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The holders and queues of an in-memory store, under the rules of {@link Store}. */
final class LockTable {
    /** Shared, so that tokens also rise from one store to the next of the same name. */
    private static final AtomicLong TOKENS = new AtomicLong();

    private static final long PLACE_NANOS = TimeUnit.MILLISECONDS.toNanos(Store.PLACE_MILLIS);

    private final Scheduler clock;
    private final Instant started = Instant.now();
    private final Map<String, Name> names = new HashMap<>();
    private long tickets;

    LockTable(Scheduler clock) {
        this.clock = clock;
    }

    synchronized int size() {
        return names.size();
    }

    synchronized Answer acquire(Request request, Store.Listener client) {
        Name name = names.computeIfAbsent(request.name(), Name::new);
        name.dropLapsed();
        Answer answer = name.acquire(request, client);
        name.tidy();
        return answer;
    }

    synchronized boolean renew(Renewal renewal) {
        Name name = find(renewal.name());
        Held held = name == null ? null : name.heldAs(renewal.id());
        if (held == null) {
            return false;
        }
        held.keepFor(renewal.leaseMillis());
        Renewal.Successor next = renewal.successor();
        if (next != null) {
            Instant since = wallTime().minusMillis(next.heldMillis());
            held.entry = new Holder.Entry(renewal.id(), next.claimant(), next.token(), since);
        }
        return true;
    }

    synchronized boolean release(String key, String id, boolean tellHolder) {
        Name name = find(key);
        if (name == null) {
            return false;
        }
        Held held = name.heldAs(id);
        if (held != null) {
            name.held = null;
            if (tellHolder) {
                clock.at(clock.now(), () -> held.client.revoked(key, id));
            }
        }
        name.leave(id);
        name.wakeFirst();
        name.tidy();
        return held != null;
    }

    synchronized Optional<Holder> holder(String key) {
        return Optional.ofNullable(find(key)).map(Name::holder);
    }

    private @Nullable Name find(String key) {
        Name name = names.get(key);
        if (name != null) {
            name.dropLapsed();
        }
        return name;
    }

    private synchronized void sweep(String key) {
        Name name = find(key);
        if (name != null) {
            name.tidy();
        }
    }

    private Instant wallTime() {
        return started.plusNanos(clock.now());
    }

    private record Place(String id, Store.Listener client, long lapses) {}

    private final class Held {
        final Store.Listener client;
        Holder.Entry entry;
        long lapses;

        Held(Store.Listener client, Holder.Entry entry) {
            this.client = client;
            this.entry = entry;
        }

        void keepFor(long millis) {
            lapses = Math.max(lapses, clock.now() + TimeUnit.MILLISECONDS.toNanos(millis));
        }
    }

    private final class Name {
        final String key;
        final NavigableMap<Long, Place> queue = new TreeMap<>();

        @Nullable
        Held held;

        Scheduler.@Nullable Timer sweeper;

        Name(String key) {
            this.key = key;
        }

        Answer acquire(Request request, Store.Listener client) {
            Held own = heldAs(request.id());
            if (own != null) {
                own.keepFor(request.leaseMillis());
                return new Answer.Granted(own.entry.token(), 0, false);
            }
            long ticket = request.ticket() > 0 ? request.ticket() : ticketOf(request.id());
            leave(request.id());
            Map.Entry<Long, Place> ahead = queue.headMap(ticket, false).firstEntry();
            if (held == null && ahead == null) {
                long token = TOKENS.getAndAdd(1L + request.spareTokens()) + 1;
                held = new Held(client, new Holder.Entry(request.id(), request.claimant(), token, wallTime()));
                held.keepFor(request.leaseMillis());
                return new Answer.Granted(token, request.spareTokens(), !queue.isEmpty());
            }
            if (request.queue()) {
                queue.put(ticket, new Place(request.id(), client, clock.now() + PLACE_NANOS));
            }
            long blockedUntil = held != null ? held.lapses : ahead == null ? 0 : ahead.getValue().lapses;
            long retry = TimeUnit.NANOSECONDS.toMillis(Math.min(blockedUntil - clock.now(), PLACE_NANOS / 2) - 1) + 1;
            return new Answer.Refused(holder(), request.queue() ? ticket : 0, retry);
        }

        @Nullable
        Held heldAs(String id) {
            return held != null && held.entry.id().equals(id) ? held : null;
        }

        @Nullable
        Holder holder() {
            return held == null
                    ? null
                    : new Holder(held.entry, Optional.of(Duration.ofNanos(held.lapses - clock.now())));
        }

        void leave(String id) {
            queue.values().removeIf(place -> place.id.equals(id));
        }

        void wakeFirst() {
            if (held == null && !queue.isEmpty()) {
                Store.Listener client = queue.firstEntry().getValue().client;
                // Through the scheduler, so that no other client's code runs under this table's monitor.
                clock.at(clock.now(), () -> client.wake(key));
            }
        }

        void dropLapsed() {
            long now = clock.now();
            if (held != null && held.lapses <= now) {
                held = null;
            }
            queue.values().removeIf(place -> place.lapses <= now);
        }

        /** Forgets the name if nothing is left of it, and otherwise looks again when that could be so. */
        void tidy() {
            if (sweeper != null) {
                sweeper.cancel();
            }
            if (held == null && queue.isEmpty()) {
                names.remove(key);
            } else {
                sweeper = clock.at(held == null ? clock.now() + PLACE_NANOS : held.lapses, () -> sweep(key));
            }
        }

        private long ticketOf(String id) {
            return queue.entrySet().stream()
                    .filter(place -> place.getValue().id.equals(id))
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElseGet(() -> ++tickets);
        }
    }
}
