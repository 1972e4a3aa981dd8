package dev.holdfast.torture.check;

import static dev.holdfast.torture.history.TimeSpan.MILLI;
import static dev.holdfast.torture.history.TimeSpan.SECOND;

import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeMap;
import com.google.common.collect.TreeRangeSet;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.History;
import dev.holdfast.torture.history.TargetLock;
import dev.holdfast.torture.history.TimeSpan;
import java.util.Collections;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Whether every partition is owned, and the members' counts differ by at most one, soon after the last change. */
record BalanceCheck(History history, Excuses excuses, Verdict verdict) {
    private static final long PROMISED = 10 * SECOND;
    private static final long STEP = 50 * MILLI;

    void run() {
        Map<String, TimeSpan> stays = new HashMap<>();
        history.notes(Event.MEMBER).forEach(note -> stays.put(note.text(), note.span()));
        RangeSet<Long> uneven = unevenTimes(stays);
        verdict.count(Promise.BALANCE, uneven.asRanges().size());
        // The time starts again with each join and leave, and when what an outage left behind has lapsed.
        for (TimeSpan stay : stays.values()) {
            uneven.remove(Range.closed(stay.start(), stay.start() + 1));
            uneven.remove(Range.closed(stay.end(), stay.end() + 1));
        }
        uneven.removeAll(excuses.aftermaths());
        for (Range<Long> range : uneven.asRanges()) {
            TimeSpan span = new TimeSpan(range.lowerEndpoint(), range.upperEndpoint());
            if (span.length() > PROMISED) {
                verdict.add(
                        Promise.BALANCE,
                        span.start(),
                        TargetLock.PARTITION_0,
                        "partitions were unowned or uneven for " + span.length() / MILLI + " ms with no change",
                        excuses.anyStall(span, span.length() - PROMISED));
            }
        }
    }

    private RangeSet<Long> unevenTimes(Map<String, TimeSpan> stays) {
        List<RangeMap<Long, String>> owners = Stream.of(TargetLock.values())
                .filter(TargetLock::isPartition)
                .map(this::ownersOf)
                .toList();
        RangeSet<Long> uneven = TreeRangeSet.create();
        for (long time = history.span().start(); time < history.span().end(); time += STEP) {
            TimeSpan moment = new TimeSpan(time, time);
            List<String> owning = owners.stream()
                    .map(owner -> owner.get(moment.start()))
                    .filter(Objects::nonNull)
                    .toList();
            IntSummaryStatistics counts = stays.entrySet().stream()
                    .filter(stay -> stay.getValue().meets(moment))
                    .mapToInt(stay -> Collections.frequency(owning, stay.getKey()))
                    .summaryStatistics();
            if (counts.getCount() > 0 && (counts.getSum() < owners.size() || counts.getMax() - counts.getMin() > 1)) {
                uneven.add(Range.closedOpen(time, time + STEP));
            }
        }
        return uneven;
    }

    private RangeMap<Long, String> ownersOf(TargetLock partition) {
        RangeMap<Long, String> owners = TreeRangeMap.create();
        history.holdsOn(partition)
                .forEach(hold -> owners.put(hold.span().range(), hold.call().worker()));
        return owners;
    }
}
