package dev.holdfast.memory.store;

import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Place;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.util.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The holders and the queue of one name, under the rules of {@link Store}. Its {@link LockTable} guards it. */
final class LockEntry {
    /** Shared, so that tokens also rise from one store to the next of the same name. */
    private static final AtomicLong TOKENS = new AtomicLong();

    private static final AtomicLong TICKETS = new AtomicLong();
    private static final long PLACE_NANOS = 1500 * Scheduler.MILLI;

    Scheduler.@Nullable Timer sweeper;

    private final LockTable table;
    private final Map<String, Held> holders = new LinkedHashMap<>(2);
    private final NavigableMap<Long, Queued> queue = new TreeMap<>();

    LockEntry(LockTable table) {
        this.table = table;
    }

    Answer acquire(Request request, Store.Listener client) {
        Held own = holders.get(request.id());
        if (own != null) {
            own.keepFor(request.leaseMillis());
            return new Answer.Granted(own.entry.token(), own.entry.spareTokens(), false);
        }
        Map.Entry<Long, Queued> earlier = placeOf(request.id());
        long ticket = request.ticket() > 0
                ? request.ticket()
                : earlier != null ? earlier.getKey() : TICKETS.incrementAndGet();
        queue.remove(earlier == null ? 0 : earlier.getKey());
        long blockedUntil = holders.containsKey(request.beside()) ? 0 : blockedUntil(request.share(), ticket);
        if (blockedUntil == 0) {
            long token = TOKENS.getAndAdd(1L + request.spareTokens()) + 1;
            Held held = new Held(
                    client,
                    new Holder.Entry(
                            request.id(),
                            request.claimant(),
                            request.share(),
                            token,
                            request.spareTokens(),
                            table.wallTime()));
            holders.put(request.id(), held);
            held.keepFor(request.leaseMillis());
            return new Answer.Granted(token, request.spareTokens(), !queue.isEmpty());
        }
        if (request.queue()) {
            Instant since = earlier == null ? table.wallTime() : earlier.getValue().since;
            queue.put(ticket, new Queued(request, client, since, table.now() + PLACE_NANOS));
        } else if (earlier != null) {
            wakeThoseThatFit();
        }
        long retry = TimeUnit.NANOSECONDS.toMillis(Math.min(blockedUntil - table.now(), PLACE_NANOS / 2) - 1) + 1;
        Holder holder = inspect(1, 0).holders().stream().findAny().orElse(null);
        return new Answer.Refused(holder, request.queue() ? ticket : 0, retry);
    }

    boolean renew(Renewal renewal) {
        Held held = holders.get(renewal.id());
        if (held == null) {
            return false;
        }
        held.keepFor(renewal.leaseMillis());
        Renewal.Successor next = renewal.successor();
        if (next != null) {
            Instant since = table.wallTime().minusMillis(next.heldMillis());
            held.entry = new Holder.Entry(renewal.id(), next.claimant(), held.entry.share(), next.token(), 0, since);
        }
        return true;
    }

    boolean releaseAfter(Renewal last) {
        Held held = holders.get(last.id());
        if (held != null) {
            held.lapses = 0;
        }
        return renew(last);
    }

    boolean release(String id) {
        boolean held = holders.remove(id) != null;
        queue.values().removeIf(place -> place.request.id().equals(id));
        wakeThoseThatFit();
        return held;
    }

    /** Returns the client of a grant, if it is there. */
    Optional<Store.Listener> clientOf(String id) {
        return Optional.ofNullable(holders.get(id)).map(held -> held.client);
    }

    Occupancy inspect(int maxHolders, int maxPlaces) {
        return new Occupancy(
                holders.values().stream()
                        .limit(maxHolders)
                        .map(held -> new Holder(held.entry, Optional.of(Duration.ofNanos(held.lapses - table.now()))))
                        .toList(),
                queue.values().stream()
                        .limit(maxPlaces)
                        .map(place -> new Place(
                                place.request.id(), place.request.claimant(), place.request.share(), place.since))
                        .toList());
    }

    void dropLapsed() {
        long now = table.now();
        holders.values().removeIf(held -> held.lapses <= now);
        queue.values().removeIf(place -> place.lapses <= now);
    }

    /** Returns when nothing will be left unless it is renewed, or zero if nothing is. */
    long lapses() {
        return Stream.concat(
                        holders.values().stream().map(held -> held.lapses),
                        queue.values().stream().map(Queued::lapses))
                .reduce(0L, Math::max);
    }

    /** Returns when what keeps a request out may lapse, or zero if nothing does. */
    private long blockedUntil(Share share, long ticket) {
        Share taken = taken();
        if (isBlocked(share, taken)) {
            return holders.values().stream()
                    .mapToLong(held -> held.lapses)
                    .min()
                    .orElseThrow();
        }
        for (Queued ahead : queue.headMap(ticket).values()) {
            taken = taken.plus(ahead.request.share());
            if (isBlocked(share, taken)) {
                return ahead.lapses;
            }
        }
        return 0;
    }

    private static boolean isBlocked(Share share, Share taken) {
        if (share.disagreesWith(taken)) {
            throw share.wrongSize(taken.size());
        }
        return !share.fitsBeside(taken);
    }

    private void wakeThoseThatFit() {
        int fitting = taken().admits(queue.values().stream()
                .map(place -> place.request.share())
                .toList());
        queue.values().stream()
                .limit(fitting)
                .forEach(place -> table.later(() -> place.client.wake(place.request.name(), place.request.id())));
    }

    private Share taken() {
        return holders.values().stream().map(held -> held.entry.share()).reduce(Share.NONE, Share::plus);
    }

    private Map.@Nullable Entry<Long, Queued> placeOf(String id) {
        return queue.entrySet().stream()
                .filter(place -> place.getValue().request.id().equals(id))
                .map(Map.Entry::copyOf)
                .findAny()
                .orElse(null);
    }

    private record Queued(Request request, Store.Listener client, Instant since, long lapses) {}

    private final class Held {
        final Store.Listener client;
        Holder.Entry entry;
        long lapses;

        Held(Store.Listener client, Holder.Entry entry) {
            this.client = client;
            this.entry = entry;
        }

        void keepFor(long millis) {
            lapses = Math.max(lapses, table.now() + TimeUnit.MILLISECONDS.toNanos(millis));
        }
    }
}
