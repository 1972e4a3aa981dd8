package dev.holdfast.engine.history;

import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.spi.HistoryStore;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** One pass over the history, from its newest batch backwards, in short steps. Every method blocks. */
final class HistoryScan {
    /** Allows for clients whose idea of the store's clock is a little ahead. */
    private static final long CLOCK_SLACK = 1_000_000;

    private final ClientContext context;
    private final Set<String> batchesSeen = new HashSet<>();
    private final Map<String, Long> lastHeard = new HashMap<>();
    private final HistoryStore.Page newest;

    private long longestKeepMillis;

    /** Reads the newest page, and with it the store's clock. */
    HistoryScan(ClientContext context) {
        this.context = context;
        newest = page("");
    }

    long now() {
        return newest.now();
    }

    /** Visits the batches that have not lapsed, each once, until the rest was written before {@code floor}. */
    void run(Predicate<String> names, LongSupplier floor, Consumer<HistoryFormat.Batch> visitor) {
        for (HistoryStore.Page page = newest; ; page = page(page.cursor())) {
            List<HistoryFormat.Batch> batches = HistoryFormat.read(page.text(), names);
            Collections.reverse(batches);
            for (HistoryFormat.Batch batch : batches) {
                HistoryFormat.Header header = batch.header();
                long keep = header.settings().keepMillis();
                if (header.time() + keep * 1000 > now() && batchesSeen.add(header.writer() + ":" + header.serial())) {
                    longestKeepMillis = Math.max(longestKeepMillis, keep);
                    lastHeard.merge(header.writer(), header.time(), Math::max);
                    Collections.reverse(batch.lines());
                    visitor.accept(batch);
                }
            }
            if (page.cursor().isEmpty() || page.olderUntil() + CLOCK_SLACK < floor.getAsLong()) {
                return;
            }
        }
    }

    /** Returns the time of the newest batch of a client that has been visited. */
    long lastHeardOf(String writer) {
        return lastHeard.getOrDefault(writer, 0L);
    }

    Optional<Instant> keptSince() {
        return batchesSeen.isEmpty()
                ? Optional.empty()
                : Optional.of(HoldRecord.instant(Math.max(newest.cutAt(), now() - longestKeepMillis * 1000)));
    }

    boolean isFull() {
        return !batchesSeen.isEmpty() && newest.cutAt() > now() - longestKeepMillis * 1000;
    }

    private HistoryStore.Page page(String cursor) {
        return context.queries.ask("read the history", attempt -> context.store.readHistory(cursor));
    }
}
