package dev.holdfast.memory.store;

import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Store;
import dev.holdfast.util.Scheduler;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** All that an in-memory store keeps. Its operations are those of {@link Store}. */
final class LockTable {
    private static final long NOTICE_MILLIS = 3000;
    private static final int STACK_FRAMES = 256;

    private final Scheduler clock;
    private final Instant started = Instant.now();
    private final NavigableMap<String, LockEntry> entries = new TreeMap<>();
    private final ExpiringValues<Mark> marks;
    private final ExpiringValues<String> notices;

    LockTable(Scheduler clock) {
        this.clock = clock;
        marks = new ExpiringValues<>(clock);
        notices = new ExpiringValues<>(clock);
    }

    /** Returns how many names and notices there are. Marks are meant to stay. */
    synchronized int size() {
        return entries.size() + notices.all().size();
    }

    Answer acquire(Request request, Store.Listener client) {
        return with(request.name(), entry -> entry.acquire(request, client));
    }

    boolean renew(Renewal renewal) {
        return with(renewal.name(), entry -> entry.renew(renewal));
    }

    boolean releaseAfter(Renewal last) {
        return with(last.name(), entry -> entry.releaseAfter(last));
    }

    boolean release(String name, String id) {
        return with(name, entry -> entry.release(id));
    }

    synchronized boolean revoke(String name, String id, String reason) {
        return recall(name, id, 0, reason) && release(name, id);
    }

    boolean recall(String name, String id, long token, String reason) {
        Optional<Store.Listener> holder = with(name, entry -> entry.clientOf(id));
        holder.ifPresent(client -> later(() -> client.revoked(name, id, token, reason)));
        return holder.isPresent();
    }

    Occupancy inspect(String name, int holders, int places) {
        return with(name, entry -> entry.inspect(holders, places));
    }

    Optional<Holder> holder(String name) {
        return inspect(name, 1, 0).holders().stream().findAny();
    }

    synchronized Names names(String after, int count) {
        return page(entries.tailMap(after, false).keySet().stream().limit(count).toList(), count);
    }

    synchronized Optional<Mark> mark(String name) {
        return marks.get(name).map(mark -> new Mark(mark.value(), mark.note(), marks.millisLeft(name)));
    }

    synchronized boolean setMark(String name, String id, Mark mark, boolean onlyRaise) {
        boolean held = with(name, entry -> entry.clientOf(id)).isPresent();
        if (held) {
            Mark kept = mark(name)
                    .filter(old -> onlyRaise && old.value() > mark.value())
                    .orElse(mark);
            marks.put(name, kept, mark.keepMillis());
        }
        return held;
    }

    Names markedNames(String after, int count) {
        return page(marks.keysAfter(after, count), count);
    }

    boolean post(String clientId, String notice) {
        if (notice.isEmpty()) {
            notices.remove(clientId);
        } else {
            notices.put(clientId, notice, NOTICE_MILLIS);
        }
        return true;
    }

    Map<String, String> notices() {
        return notices.all();
    }

    long now() {
        return clock.now();
    }

    Instant wallTime() {
        return started.plusNanos(clock.now());
    }

    /** Tells a client through the scheduler, so that none of its code runs under this table's monitor. */
    void later(Runnable news) {
        clock.at(clock.now(), news);
    }

    private static Names page(List<String> names, int count) {
        return new Names(names, names.size() < count ? "" : names.get(count - 1));
    }

    /** This store runs on its callers' threads, and a map that overflows the stack in a change stays broken. */
    private static void requireStack(int frames) {
        if (frames > 0) {
            requireStack(frames - 1);
        }
    }

    /** Runs an operation on a name. Then it forgets the name if nothing is left, or looks again when that may be. */
    private synchronized <T> T with(String name, Function<LockEntry, T> operation) {
        requireStack(STACK_FRAMES);
        LockEntry entry = entries.computeIfAbsent(name, unused -> new LockEntry(this));
        entry.dropLapsed();
        try {
            return operation.apply(entry);
        } finally {
            if (entry.sweeper != null) {
                entry.sweeper.cancel();
            }
            if (entry.lapses() == 0) {
                entries.remove(name);
            } else {
                entry.sweeper = clock.at(entry.lapses(), () -> inspect(name, 0, 0));
            }
        }
    }
}
