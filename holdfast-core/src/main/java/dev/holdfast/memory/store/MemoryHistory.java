package dev.holdfast.memory.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.spi.HistoryStore;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The history of a {@link MemoryServer}. */
final class MemoryHistory {
    private static final int PAGE_CHARS = 256 << 10;

    private record Entry(String text, int bytes, long written, long lapses) {}

    private final Supplier<Instant> clock;
    private final NavigableMap<Long, Entry> entries = new TreeMap<>();
    private long serial;
    private long bytes;
    private long cutAt;

    MemoryHistory(Supplier<Instant> clock) {
        this.clock = clock;
    }

    synchronized long open() {
        return trim(Long.MAX_VALUE);
    }

    synchronized HistoryStore.Page append(String text, long keepMillis, long maxBytes) {
        long now = now();
        Entry entry = new Entry(text, text.getBytes(UTF_8).length, now, now + keepMillis * 1000);
        entries.put(++serial, entry);
        bytes += entry.bytes;
        trim(maxBytes);
        return HistoryStore.Page.empty(cutAt, now);
    }

    synchronized HistoryStore.Page read(String cursor) {
        Deque<String> texts = new ArrayDeque<>();
        int length = 0;
        Map.Entry<Long, Entry> next = entries.floorEntry(cursor.isEmpty() ? serial : Long.parseLong(cursor));
        for (; next != null && length < PAGE_CHARS; next = entries.lowerEntry(next.getKey())) {
            texts.addFirst(next.getValue().text);
            length += next.getValue().text.length();
        }
        return new HistoryStore.Page(
                String.join("", texts),
                next == null ? "" : next.getKey().toString(),
                next == null ? 0 : next.getValue().written,
                cutAt,
                now());
    }

    /** Returns the time. */
    private long trim(long maxBytes) {
        long now = now();
        while (!entries.isEmpty()) {
            Entry oldest = entries.firstEntry().getValue();
            if (oldest.lapses > now) {
                if (bytes <= maxBytes) {
                    break;
                }
                cutAt = oldest.written;
            }
            bytes -= oldest.bytes;
            entries.pollFirstEntry();
        }
        return now;
    }

    private long now() {
        Instant now = clock.get();
        return now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
    }
}
