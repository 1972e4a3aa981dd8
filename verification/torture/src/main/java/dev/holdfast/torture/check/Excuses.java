package dev.holdfast.torture.check;

import static dev.holdfast.torture.history.Span.MILLI;
import static dev.holdfast.torture.history.Span.SECOND;

import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.holdfast.torture.history.Call;
import dev.holdfast.torture.history.Harm;
import dev.holdfast.torture.history.History;
import dev.holdfast.torture.history.Hold;
import dev.holdfast.torture.history.Incident;
import dev.holdfast.torture.history.Journal;
import dev.holdfast.torture.history.Life;
import dev.holdfast.torture.history.Span;
import dev.holdfast.torture.history.StallMeter;
import dev.holdfast.torture.history.Target;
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

    private final List<Incident> incidents;
    private final RangeSet<Long> conductorStalls = TreeRangeSet.create();
    private final RangeSet<Long> allStalls = TreeRangeSet.create();
    private final RangeSet<Long> aftermaths = TreeRangeSet.create();

    Excuses(History history, long lease) {
        this.lease = lease;
        incidents = history.incidents();
        for (Life life : history.lives()) {
            allStalls.addAll(life.stalls());
            if (life.client() == Journal.CONDUCTOR) {
                conductorStalls.addAll(life.stalls());
            }
        }
        incidents.stream()
                .filter(incident -> incident.harm() == Harm.OUTAGE)
                .forEach(outage -> aftermaths.add(aftermath(outage).range()));
    }

    /**
     * Finds the fault in which the store may have forgotten the grant of {@code stale}, for something seen at {@code time}.
     * The grant has to date from before the fault's end, and must not have been renewed after it.
     */
    Optional<String> forgot(Target target, Call stale, long time) {
        return incidents.stream()
                .filter(incident ->
                        incident.forgotten().contains(target) && incident.span().start() <= time)
                .filter(incident -> stale.asked() <= incident.span().end() + HAND_OFF)
                .filter(incident -> stale.deadline() <= incident.span().end() + lease)
                .map(incident -> "lost data: " + incident.name())
                .findFirst();
    }

    /** Finds a fault during which a lease was asked for or on its way, and so may have come from data since lost. */
    Optional<String> forgotWhileAsked(Hold hold) {
        return forgot(hold.target(), new Span(hold.call().asked() - HAND_OFF, hold.granted()));
    }

    /** Finds a fault that may have made the store forget a name within this span. */
    Optional<String> forgot(Target target, Span span) {
        return incidents.stream()
                .filter(incident ->
                        incident.forgotten().contains(target) && incident.span().meets(span))
                .map(incident -> "lost data: " + incident.name())
                .findFirst();
    }

    /** Finds an outage, of the servers or of one of these clients, that touches this span. */
    Optional<String> outage(Span span, IntPredicate clients) {
        return incidents.stream()
                .filter(incident -> incident.harm() == Harm.OUTAGE)
                .filter(incident -> incident.client() == Journal.CONDUCTOR || clients.test(incident.client()))
                .filter(incident ->
                        new Span(incident.span().start(), incident.span().end() + RECONNECT).meets(span))
                .map(incident -> "outage")
                .findFirst();
    }

    /** Returns how much of a span lies in an outage, or in the lease after it for which a grant may be left to lapse. */
    long inAftermath(Span span) {
        return span.within(aftermaths);
    }

    /** Excuses an {@code excess} over a time limit if this process stood still for half as long. The meter sees only part. */
    Optional<String> stall(Life life, Span span, long excess) {
        return stalled(new Span(span.start(), span.end() + StallMeter.LAG).within(life.stalls()), excess);
    }

    /** Like {@link #stall}, counting also the stalls of the process that runs the proxies. */
    Optional<String> stallOnTheWay(Life life, Span span, long excess) {
        return stalled(span.within(life.stalls()) + span.within(conductorStalls), excess);
    }

    /** Like {@link #stall}, for any process. */
    Optional<String> anyStall(Span span, long excess) {
        return stalled(span.within(allStalls), excess);
    }

    private Span aftermath(Incident outage) {
        return new Span(outage.span().start(), outage.span().end() + RECONNECT + lease);
    }

    private static Optional<String> stalled(long stalled, long excess) {
        return stalled > 0 && 2 * stalled >= excess ? Optional.of("stalled process") : Optional.empty();
    }
}
