package dev.holdfast.redis.store.topology;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.redis.store.topology.SentinelWatcher.View;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which master to believe in. One Sentinel is enough for a newer epoch. Sentinels that were set up anew count
 * from zero again, and look just like one that is out of date, so any other change takes a majority.
 */
final class SentinelViews {
    private static final long FRESH_NANOS = SECONDS.toNanos(5);

    private final int majority;
    private final Map<ServerAddress, Report> latest = new HashMap<>();

    private @Nullable View believed;
    private long confirmedAt;

    SentinelViews(int listed) {
        this.majority = listed / 2 + 1;
    }

    /** Takes one Sentinel's answer, and returns the master to use. */
    ServerAddress heard(ServerAddress sentinel, View view, long now) {
        Report before = latest.put(sentinel, new Report(view, now));
        // Once the epoch has fallen, a Sentinel that only repeats itself must not raise it again.
        boolean news = before == null || !before.view.equals(view);
        View next = believed == null || (news && view.epoch() > believed.epoch())
                ? view
                : byMajority(believed, view.master(), now);
        believed = next;
        if (next.master().equals(view.master())) {
            confirmedAt = now;
        }
        return next.master();
    }

    private View byMajority(View ours, ServerAddress named, long now) {
        boolean same = named.equals(ours.master());
        List<View> agreeing = latest.values().stream()
                .filter(report -> now - report.at <= FRESH_NANOS)
                .map(Report::view)
                .filter(view -> view.master().equals(named) && (!same || view.epoch() < ours.epoch()))
                .sorted(Comparator.comparingLong(View::epoch).reversed())
                .toList();
        return agreeing.size() >= majority && (same || now - confirmedAt > FRESH_NANOS) ? agreeing.get(0) : ours;
    }

    private record Report(View view, long at) {}
}
