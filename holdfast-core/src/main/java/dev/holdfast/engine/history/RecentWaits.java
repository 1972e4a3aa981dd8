package dev.holdfast.engine.history;

import dev.holdfast.Contention;
import dev.holdfast.LockMode;
import dev.holdfast.internal.Probe;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Ranks the waits of this client's last hour, by the minute. It serves where the store keeps no history. */
public final class RecentWaits implements Probe {
    private static final long MINUTE = 60_000 * Scheduler.MILLI;
    private static final int MINUTES = 60;
    private static final int NAMES_A_MINUTE = 256;

    /** A quicker grant is one of a free lock, and does not pay for the monitor. */
    private static final long NOTICEABLE = Scheduler.MILLI;

    private final Scheduler scheduler;
    private final NavigableMap<Long, WaitRanking> byMinute = new TreeMap<>();

    public RecentWaits(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    @Override
    public Watch waitStarted(String name, LockMode mode) {
        return new Watch() {
            @Override
            public void waitEnded(Result result, long nanos, @Nullable Throwable failure) {
                try {
                    if (nanos >= NOTICEABLE || result == Result.BUSY) {
                        add(name, Math.min(nanos, MINUTES * MINUTE) / 1000, result == Result.GRANTED);
                    }
                } catch (VirtualMachineError e) {
                    // A figure is not worth failing a lock for.
                }
            }
        };
    }

    /** Returns the names with the most waiting in the minutes that this period touches. */
    public List<Contention> top(Predicate<String> names, Duration period, int limit) {
        long first = (scheduler.now() - Limits.span("The period", period).toNanos()) / MINUTE;
        Limits.count("The limit", limit, WaitRanking.MAX_LIMIT);
        WaitRanking sum = new WaitRanking((MINUTES + 1) * NAMES_A_MINUTE);
        long last = scheduler.now() / MINUTE;
        // A minute at a time, so that no caller waits for the whole sum.
        for (long minute = Math.max(first, last - MINUTES); minute <= last; minute++) {
            addTo(sum, minute);
        }
        return sum.top(names, limit);
    }

    private synchronized void addTo(WaitRanking sum, long minute) {
        WaitRanking ranking = byMinute.get(minute);
        if (ranking != null) {
            sum.addAll(ranking);
        }
    }

    private synchronized void add(String name, long micros, boolean granted) {
        long minute = scheduler.now() / MINUTE;
        WaitRanking ranking = byMinute.get(minute);
        if (ranking == null) {
            ranking = new WaitRanking(NAMES_A_MINUTE);
            byMinute.put(minute, ranking);
            byMinute.headMap(minute - MINUTES).clear();
        }
        ranking.add(name, micros, granted);
    }
}
