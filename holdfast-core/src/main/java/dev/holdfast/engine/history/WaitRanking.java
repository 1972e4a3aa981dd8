package dev.holdfast.engine.history;

import dev.holdfast.Contention;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Finds the names with the most waiting in bounded memory, by the Space-Saving algorithm. When it is full it forgets the
 * lighter half of its names, and a name that comes later is assumed to have had as much as the heaviest of those. So a
 * name with more than 2/capacity of all waiting is never forgotten. The figures that it gives are only what it has seen.
 */
final class WaitRanking {
    static final int MAX_LIMIT = 1000;

    private record Total(String name, long waits, long notGranted, Duration totalWait, Duration longestWait)
            implements Contention {}

    private static final class Counter {
        final long assumed;
        long waits;
        long notGranted;
        long micros;
        long longest;

        Counter(long assumed) {
            this.assumed = assumed;
        }

        long weight() {
            return assumed + micros;
        }
    }

    private final int capacity;
    private final Map<String, Counter> counters = new HashMap<>();
    private long forgotten;

    WaitRanking(int capacity) {
        this.capacity = capacity;
    }

    void add(String name, long micros, boolean granted) {
        Counter counter = counterOf(name);
        counter.waits++;
        counter.notGranted += granted ? 0 : 1;
        counter.micros += micros;
        counter.longest = Math.max(counter.longest, micros);
    }

    void addAll(WaitRanking other) {
        other.counters.forEach((name, more) -> {
            Counter counter = counterOf(name);
            counter.waits += more.waits;
            counter.notGranted += more.notGranted;
            counter.micros += more.micros;
            counter.longest = Math.max(counter.longest, more.longest);
        });
    }

    int size() {
        return counters.size();
    }

    List<Contention> top(Predicate<String> names, int limit) {
        return counters.entrySet().stream()
                .filter(entry -> names.test(entry.getKey()))
                .<Contention>map(entry -> new Total(
                        entry.getKey(),
                        entry.getValue().waits,
                        entry.getValue().notGranted,
                        Duration.of(entry.getValue().micros, ChronoUnit.MICROS),
                        Duration.of(entry.getValue().longest, ChronoUnit.MICROS)))
                .sorted(Comparator.comparing(Contention::totalWait).reversed().thenComparing(Contention::name))
                .limit(limit)
                .toList();
    }

    private Counter counterOf(String name) {
        if (counters.size() >= capacity && !counters.containsKey(name)) {
            long median = counters.values().stream()
                    .mapToLong(Counter::weight)
                    .sorted()
                    .toArray()[capacity / 2];
            counters.values().removeIf(counter -> counter.weight() <= median);
            forgotten = median;
        }
        return counters.computeIfAbsent(name, unused -> new Counter(forgotten));
    }
}
