package dev.holdfast.torture.check;

import static dev.holdfast.torture.history.TimeSpan.MILLI;
import static dev.holdfast.torture.history.TimeSpan.SECOND;

import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.holdfast.torture.history.Call;
import dev.holdfast.torture.history.FaultImpact;
import dev.holdfast.torture.history.History;
import dev.holdfast.torture.history.Hold;
import dev.holdfast.torture.history.Journal;
import dev.holdfast.torture.history.RecordedFault;
import dev.holdfast.torture.history.RecordedProcess;
import dev.holdfast.torture.history.StallMeter;
import dev.holdfast.torture.history.TargetLock;
import dev.holdfast.torture.history.TimeSpan;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** The only grounds on which a finding is not a broken promise: lost data, an outage, or a measured stall. */
final class Excuses {
    /** A caller may be handed a grant that its client received a moment before the call. */
    private static final long HAND_OFF = 100 * MILLI;
    /** How long after an outage a client may need to find its way back. */
    private static final long RECONNECT = SECOND;

    final long lease;

    private final List<RecordedFault> faults;
    private final RangeSet<Long> conductorStalls = TreeRangeSet.create();
    private final RangeSet<Long> allStalls = TreeRangeSet.create();
    private final RangeSet<Long> aftermaths = TreeRangeSet.create();

    Excuses(History history, long lease) {
        this.lease = lease;
        faults = history.faults();
        for (RecordedProcess process : history.processes()) {
            allStalls.addAll(process.stalls());
            if (process.client() == Journal.CONDUCTOR) {
                conductorStalls.addAll(process.stalls());
            }
        }
        faults.stream()
                .filter(fault -> fault.impact() == FaultImpact.OUTAGE)
                .forEach(outage -> aftermaths.add(aftermath(outage).range()));
    }

    /**
     * Finds the fault in which the store may have forgotten the grant of {@code stale}, for something seen at {@code time}.
     * The grant has to date from before the fault's end, and must not have been renewed after it.
     */
    Optional<String> forgot(TargetLock target, Call stale, long time) {
        return faults.stream()
                .filter(fault ->
                        fault.forgotten().contains(target) && fault.span().start() <= time)
                .filter(fault -> stale.asked() <= fault.span().end() + HAND_OFF)
                .filter(fault -> stale.deadline() <= fault.span().end() + lease)
                .map(fault -> "lost data: " + fault.name())
                .findFirst();
    }

    /** Finds a fault during which a lease was asked for or on its way, and so may have come from data since lost. */
    Optional<String> forgotWhileAsked(Hold hold) {
        return forgot(hold.target(), new TimeSpan(hold.call().asked() - HAND_OFF, hold.granted()));
    }

    /** Finds a fault that may have made the store forget a name within this span. */
    Optional<String> forgot(TargetLock target, TimeSpan span) {
        return faults.stream()
                .filter(fault ->
                        fault.forgotten().contains(target) && fault.span().meets(span))
                .map(fault -> "lost data: " + fault.name())
                .findFirst();
    }

    /** Finds an outage, of the servers or of one of these clients, that touches this span. */
    Optional<String> outage(TimeSpan span, IntPredicate clients) {
        return faults.stream()
                .filter(fault -> fault.impact() == FaultImpact.OUTAGE)
                .filter(fault -> fault.client() == Journal.CONDUCTOR || clients.test(fault.client()))
                .filter(fault -> new TimeSpan(fault.span().start(), fault.span().end() + RECONNECT).meets(span))
                .map(fault -> "outage")
                .findFirst();
    }

    /** Returns the outages, each with the lease after it. */
    RangeSet<Long> aftermaths() {
        return aftermaths;
    }

    /** Returns how much of a span lies in an outage, or in the lease after it for which a grant may be left to lapse. */
    long inAftermath(TimeSpan span) {
        return span.within(aftermaths);
    }

    /** Excuses an {@code excess} over a time limit if this process stood still for half as long. The meter sees only part. */
    Optional<String> stall(RecordedProcess process, TimeSpan span, long excess) {
        return stalled(new TimeSpan(span.start(), span.end() + StallMeter.LAG).within(process.stalls()), excess);
    }

    /** Like {@link #stall}, counting also the stalls of the process that runs the proxies. */
    Optional<String> stallOnTheWay(RecordedProcess process, TimeSpan span, long excess) {
        return stalled(span.within(process.stalls()) + span.within(conductorStalls), excess);
    }

    /** Like {@link #stall}, for any process. */
    Optional<String> anyStall(TimeSpan span, long excess) {
        return stalled(span.within(allStalls), excess);
    }

    private TimeSpan aftermath(RecordedFault outage) {
        return new TimeSpan(outage.span().start(), outage.span().end() + RECONNECT + lease);
    }

    private static Optional<String> stalled(long stalled, long excess) {
        return stalled > 0 && 2 * stalled >= excess ? Optional.of("stalled process") : Optional.empty();
    }
}
