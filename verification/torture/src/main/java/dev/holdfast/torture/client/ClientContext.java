package dev.holdfast.torture.client;

import static java.util.Objects.requireNonNull;

import dev.holdfast.Holdfast;
import dev.holdfast.torture.history.Journal;
import dev.holdfast.torture.history.TargetLock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** What the workers of one client share. */
final class ClientContext {
    final Holdfast holdfast;
    final Journal journal;
    final FencedStock stock;
    final ProgressBoard progress;
    final int client;
    final Duration lease;
    final AtomicLong calls = new AtomicLong();
    /** Once set, each worker ends after its next lease. */
    volatile boolean finishing;

    private final Map<TargetLock, FencedCounter> counters = new EnumMap<>(TargetLock.class);

    ClientContext(Holdfast holdfast, FencedStock stock, Journal journal, Path directory, int client, Duration lease) {
        this.holdfast = holdfast;
        this.journal = journal;
        this.stock = stock;
        this.client = client;
        this.lease = lease;
        progress = new ProgressBoard(directory);
        for (TargetLock target : TargetLock.values()) {
            counters.put(target, new FencedCounter(directory.resolve(target + ".shared")));
        }
    }

    FencedCounter counter(TargetLock target) {
        return requireNonNull(counters.get(target));
    }
}
