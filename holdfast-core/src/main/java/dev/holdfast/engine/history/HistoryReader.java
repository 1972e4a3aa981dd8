package dev.holdfast.engine.history;

import dev.holdfast.Contention;
import dev.holdfast.History;
import dev.holdfast.Hold;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.util.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/** Answers the admin API's questions about the past. It needs no history on this client's own URI. */
public final class HistoryReader {
    static final int MAX_LIMIT = 10_000;

    private final ClientContext context;
    private final Runnable flush;

    /** {@code flush} sends this client's own records, so that it reads what it has done. */
    public HistoryReader(ClientContext context, Runnable flush) {
        this.context = context;
        this.flush = flush;
    }

    public History between(Predicate<String> names, Instant from, Instant to, int limit) {
        Limits.present("The start of the period", from);
        Limits.present("The end of the period", to);
        Limits.count("The limit", limit, MAX_LIMIT);
        if (to.isBefore(from)) {
            throw new IllegalArgumentException("The period ends at " + to + ", before its start at " + from + ".");
        }
        return new HoldSearch(context, scan(), HoldRecord.micros(from), HoldRecord.micros(to), limit).run(names);
    }

    public History last(Predicate<String> names, Duration period, int limit) {
        long length = Limits.span("The period", period).toNanos() / 1000;
        Limits.count("The limit", limit, MAX_LIMIT);
        HistoryScan scan = scan();
        return new HoldSearch(context, scan, scan.now() - length, Long.MAX_VALUE, limit).run(names);
    }

    public List<Contention> contention(Predicate<String> names, Duration period, int limit) {
        long length = Limits.span("The period", period).toNanos() / 1000;
        Limits.count("The limit", limit, WaitRanking.MAX_LIMIT);
        HistoryScan scan = scan();
        long from = scan.now() - length;
        WaitRanking ranking = new WaitRanking(4 * WaitRanking.MAX_LIMIT);
        scan.run(names, () -> from, batch -> {
            for (HistoryFormat.Line line : batch.lines()) {
                HoldRecord hold = line.hold();
                // The first record of a call stands for its wait.
                if (!line.replaces() && hold.start() >= from) {
                    long waited = Math.min(hold.waitedMicros(), hold.start() - from);
                    ranking.add(hold.name(), waited, hold.state() != Hold.State.NOT_GRANTED);
                }
            }
        });
        return ranking.top(name -> true, limit);
    }

    private HistoryScan scan() {
        flush.run();
        return new HistoryScan(context);
    }
}
