package dev.holdfast.memory.store;

import dev.holdfast.util.Scheduler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** Values that are each kept for a time. */
final class ExpiringValues<V> {
    private final Scheduler clock;
    private final NavigableMap<String, Kept<V>> values = new TreeMap<>();

    ExpiringValues(Scheduler clock) {
        this.clock = clock;
    }

    synchronized void put(String key, V value, long millis) {
        remove(key);
        long lapses = clock.now() + TimeUnit.MILLISECONDS.toNanos(millis);
        values.put(key, new Kept<>(value, lapses, clock.at(lapses, () -> get(key))));
    }

    synchronized void remove(String key) {
        Kept<V> old = values.remove(key);
        if (old != null) {
            old.sweeper.cancel();
        }
    }

    synchronized Optional<V> get(String key) {
        Kept<V> kept = values.get(key);
        if (kept != null && kept.lapses <= clock.now()) {
            remove(key);
        }
        return Optional.ofNullable(values.get(key)).map(Kept::value);
    }

    synchronized long millisLeft(String key) {
        Kept<V> kept = values.get(key);
        return kept == null ? 0 : Math.max(1, TimeUnit.NANOSECONDS.toMillis(kept.lapses - clock.now()));
    }

    synchronized List<String> keysAfter(String key, int count) {
        return values.tailMap(key, false).keySet().stream().limit(count).toList();
    }

    synchronized Map<String, V> all() {
        Map<String, V> all = new HashMap<>();
        values.forEach((key, kept) -> all.put(key, kept.value));
        return all;
    }

    private record Kept<V>(V value, long lapses, Scheduler.Timer sweeper) {}
}
