package dev.holdfast.torture.check;

import static dev.holdfast.torture.history.TimeSpan.MILLI;

import dev.holdfast.torture.history.Call;
import dev.holdfast.torture.history.History;
import dev.holdfast.torture.history.History.Numbered;
import dev.holdfast.torture.history.Hold;
import dev.holdfast.torture.history.TargetLock;
import dev.holdfast.torture.history.TimeSpan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The promises that neither an outage nor a stall excuses: only a store that has lost data does. */
record SafetyChecks(History history, Excuses excuses, Verdict verdict) {

    void run() {
        for (TargetLock target : TargetLock.values()) {
            List<Hold> holds = history.holdsOn(target);
            exclusion(target, holds);
            tokens(target, holds);
        }
        counter();
        job();
    }

    private void exclusion(TargetLock target, List<Hold> holds) {
        verdict.count(Promise.EXCLUSION, holds.size());
        List<Hold> valid = new ArrayList<>();
        for (Hold hold : holds) {
            valid.removeIf(earlier -> earlier.span().end() < hold.from());
            valid.add(hold);
            List<Hold> together = valid.stream()
                    .filter(other -> other.equals(hold)
                            || !other.call().worker().equals(hold.call().worker()))
                    .toList();
            if (weigh(together.stream()) > target.capacity()) {
                // Those that the store cannot have forgotten must still fit.
                Optional<String> excuse =
                        weigh(together.stream().filter(one -> forgot(one, hold).isEmpty())) > target.capacity()
                                ? Optional.empty()
                                : together.stream()
                                        .flatMap(one -> forgot(one, hold).stream())
                                        .findFirst();
                long end = together.stream()
                        .mapToLong(one -> one.span().end())
                        .min()
                        .orElseThrow();
                verdict.add(
                        Promise.EXCLUSION,
                        hold.from(),
                        target,
                        together + " were valid together for " + (end - hold.from()) / MILLI + " ms",
                        excuse);
            }
        }
    }

    /** A token has to exceed all that were out before it was asked for, and those of all earlier rivals. */
    private void tokens(TargetLock target, List<Hold> holds) {
        verdict.count(Promise.TOKENS, holds.size());
        NavigableMap<Long, Hold> byToken = new TreeMap<>();
        for (Hold hold :
                holds.stream().sorted(Comparator.comparingLong(Hold::granted)).toList()) {
            byToken.tailMap(hold.token(), true).values().stream()
                    .filter(earlier -> earlier.token() == hold.token()
                            || earlier.granted() < hold.call().asked()
                            || earlier.excludes(hold))
                    .findFirst()
                    .ifPresent(earlier -> verdict.add(
                            Promise.TOKENS,
                            hold.granted(),
                            target,
                            hold + " came after " + earlier,
                            excuses.forgotWhileAsked(hold)));
            byToken.put(hold.token(), hold);
        }
    }

    /** Nothing excuses this: the token is the cure for all the other cases. */
    private void counter() {
        verdict.count(Promise.COUNTER, history.writes().size());
        Map<String, Call> writers = new HashMap<>();
        for (Numbered write : history.writes()) {
            Call other = writers.put(write.target() + " " + write.number(), write.call());
            if (other != null) {
                String text = other.worker() + " and " + write.call().worker() + " both wrote " + write.number();
                verdict.add(Promise.COUNTER, write.time(), write.target(), text, Optional.empty());
            }
        }
    }

    private void job() {
        verdict.count(Promise.JOB_ONCE, history.jobRuns().size());
        Map<Long, Numbered> runs = new HashMap<>();
        for (Numbered run : history.jobRuns().stream()
                .sorted(Comparator.comparingLong(Numbered::time))
                .toList()) {
            Numbered first = runs.put(run.number(), run);
            if (first != null) {
                TimeSpan both =
                        new TimeSpan(Math.min(first.call().asked(), run.call().asked()), run.time());
                String text = first.call().worker() + " and " + run.call().worker() + " both ran tick " + run.number();
                verdict.add(Promise.JOB_ONCE, run.time(), TargetLock.JOB, text, excuses.forgot(TargetLock.JOB, both));
            }
        }
    }

    private Optional<String> forgot(Hold stale, Hold newest) {
        return excuses.forgot(stale.target(), stale.call(), newest.granted());
    }

    private static int weigh(Stream<Hold> holds) {
        return holds.mapToInt(Hold::weight).sum();
    }
}
