package dev.holdfast.torture.check;

import static dev.holdfast.torture.history.TimeSpan.MILLI;
import static dev.holdfast.torture.history.TimeSpan.SECOND;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.holdfast.torture.history.Call;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.History;
import dev.holdfast.torture.history.Hold;
import dev.holdfast.torture.history.TargetLock;
import dev.holdfast.torture.history.TimeSpan;
import java.util.List;
import java.util.Optional;

/** The promises about time and order, and what the conductor saw while the processes lived. */
record LivenessChecks(History history, Excuses excuses, Verdict verdict) {
    private static final long LOST_WAKE_UP = 2 * SECOND;
    /** A call that began this much before another has arrived before it. */
    private static final long HEAD_START = 500 * MILLI;

    void run() {
        // A multi-lock holds some names unseen while it waits for others, and a job does not wait.
        for (TargetLock target : List.of(
                TargetLock.LOCK,
                TargetLock.HAND_OFF,
                TargetLock.MUTEX,
                TargetLock.FAIR,
                TargetLock.CROWD,
                TargetLock.READ_WRITE,
                TargetLock.SEMAPHORE,
                TargetLock.ELECTION)) {
            orphans(target);
        }
        history.calls().forEach(this::honestWait);
        fairOrder(history.holdsOn(TargetLock.FAIR));
        fairOrder(history.holdsOn(TargetLock.CROWD));
        notes(Event.RECOVERED, Promise.PROGRESS, "stuck: ");
        notes(Event.RESIDUE, Promise.NO_RESIDUE, "left: ");
        verdict.count(Promise.API, history.calls().size());
        history.notes(Event.MISBEHAVED)
                .forEach(note -> verdict.add(Promise.API, note.span().end(), note.text()));
    }

    /** A grant that no caller has shows as a time in which callers wait and nobody holds. */
    private void orphans(TargetLock target) {
        RangeSet<Long> gaps = TreeRangeSet.create();
        for (Call call : history.calls()) {
            if (call.targets().contains(target)) {
                call.answered().ifPresent(end -> gaps.add(new TimeSpan(call.asked(), end).range()));
            }
        }
        // A microsecond at least, so that even the shortest hold parts two gaps.
        history.holdsOn(target)
                .forEach(hold ->
                        gaps.remove(new TimeSpan(hold.from(), hold.span().end() + 1000).range()));
        verdict.count(Promise.NO_ORPHANS, gaps.asRanges().size());
        for (Range<Long> range : gaps.asRanges()) {
            TimeSpan gap = new TimeSpan(range.lowerEndpoint(), range.upperEndpoint());
            if (gap.length() > LOST_WAKE_UP) {
                long excess = gap.length() - excuses.inAftermath(gap) - LOST_WAKE_UP;
                Optional<String> excuse = excess <= 0 ? Optional.of("outage") : excuses.anyStall(gap, excess);
                verdict.add(
                        Promise.NO_ORPHANS,
                        gap.start(),
                        target,
                        "callers waited " + gap.length() / MILLI + " ms while nobody held it",
                        excuse);
            }
        }
    }

    private void honestWait(Call call) {
        if (call.limit().isPresent() && call.answered().isPresent()) {
            verdict.count(Promise.HONEST_WAITS, 1);
            TimeSpan span = new TimeSpan(call.asked(), call.answered().getAsLong());
            long limit = call.limit().getAsLong();
            long excess = span.length() - limit - SECOND;
            if (excess > 0) {
                String text = call.worker() + " took " + span.length() / MILLI + " ms over a wait of " + limit / MILLI
                        + " ms";
                verdict.add(
                        Promise.HONEST_WAITS,
                        span.end(),
                        call.targets().get(0),
                        text,
                        excuses.stall(call.process(), span, excess));
            }
        }
    }

    private void fairOrder(List<Hold> holds) {
        for (int i = 0; i < holds.size(); i++) {
            Hold hold = holds.get(i);
            Call call = hold.call();
            // Those that were served while this one waited.
            for (int j = i - 1; j >= 0 && holds.get(j).granted() > call.asked(); j--) {
                Hold served = holds.get(j);
                long lead = served.call().asked() - call.asked();
                verdict.count(Promise.FAIR_ORDER, Math.abs(lead) > HEAD_START ? 1 : 0);
                if (lead > HEAD_START) {
                    TimeSpan waited = new TimeSpan(call.asked(), served.granted());
                    Optional<String> excuse = excuses.outage(
                                    waited, client -> client == call.process().client())
                            .or(() -> excuses.stallOnTheWay(call.process(), waited, HEAD_START));
                    verdict.add(
                            Promise.FAIR_ORDER,
                            served.granted(),
                            hold.target(),
                            served + " passed " + hold + ", which asked " + lead / MILLI + " ms earlier",
                            excuse);
                }
            }
        }
    }

    private void notes(Event kind, Promise promise, String label) {
        verdict.count(promise, history.notes(kind).size());
        history.notes(kind).stream()
                .filter(note -> !note.text().isEmpty())
                .forEach(note -> verdict.add(promise, note.span().end(), label + note.text()));
    }
}
