package dev.holdfast.torture.check;

import static dev.holdfast.torture.history.TimeSpan.MILLI;

import dev.holdfast.torture.history.Call;
import dev.holdfast.torture.history.History;
import dev.holdfast.torture.history.Hold;
import dev.holdfast.torture.history.TargetLock;
import dev.holdfast.torture.history.TimeSpan;
import java.util.List;
import java.util.Optional;

/** Judges every lease that was lost: whether it had to be, and whether its holder heard in time. */
record LossChecks(History history, Excuses excuses, Verdict verdict) {
    /** The part of a lease's margin that is meant for telling the holder. */
    private static final long TIME_TO_TELL = 100 * MILLI;

    void run() {
        verdict.count(Promise.GRANT_KEPT, history.holds().size());
        verdict.count(Promise.RENEWAL, history.holds().size());
        for (TargetLock target : TargetLock.values()) {
            List<Hold> holds = history.holdsOn(target);
            for (int i = 0; i < holds.size(); i++) {
                if (holds.get(i).call().noticed().isPresent()) {
                    cause(holds.get(i));
                    notice(holds.get(i), holds.subList(i + 1, holds.size()));
                }
            }
        }
    }

    private void cause(Hold hold) {
        Call call = hold.call();
        long noticed = call.noticed().orElseThrow();
        if (noticed < call.deadline() && hold.target().isPartition()) {
            lostWithItsMember(hold, noticed);
        } else if (noticed < call.deadline()) {
            String reason = call.lossNotices().stream()
                    .map(Call.LossNotice::reason)
                    .findFirst()
                    .orElse("no reason");
            String text = hold + " was lost " + (call.deadline() - noticed) / MILLI + " ms early: " + reason;
            Optional<String> excuse = call.targets().stream()
                    .flatMap(target -> excuses.forgot(target, call, noticed).stream())
                    .findFirst();
            verdict.add(Promise.GRANT_KEPT, noticed, hold.target(), text, excuse);
        } else {
            TimeSpan unrenewed = new TimeSpan(call.deadline() - excuses.lease, noticed);
            long hadLeft = Math.min(call.deadline() - hold.granted(), excuses.lease * 2 / 3);
            Optional<String> excuse = excuses.outage(
                            unrenewed, client -> client == call.process().client())
                    .or(() -> excuses.stallOnTheWay(call.process(), unrenewed, hadLeft));
            verdict.add(
                    Promise.RENEWAL,
                    call.deadline(),
                    hold.target(),
                    hold + " ran out " + (call.deadline() - hold.granted()) / MILLI + " ms after its grant",
                    excuse);
        }
    }

    /** A partition ends early if its member's lease is lost, which needs the same grounds in the lease before. */
    private void lostWithItsMember(Hold hold, long noticed) {
        Call call = hold.call();
        TimeSpan before = new TimeSpan(noticed - excuses.lease, noticed);
        boolean ranOut =
                call.lossNotices().stream().allMatch(told -> told.reason().equals("DEADLINE_PASSED"));
        Optional<String> excuse =
                excuses.forgot(hold.target(), call, noticed).or(() -> excuses.forgot(hold.target(), before));
        if (ranOut) {
            excuse = excuse.or(() -> excuses.outage(
                            before, client -> client == call.process().client()))
                    .or(() -> excuses.stallOnTheWay(call.process(), before, excuses.lease * 2 / 3));
        }
        String text = hold + " was lost " + (call.deadline() - noticed) / MILLI + " ms early, with its member";
        verdict.add(ranOut ? Promise.RENEWAL : Promise.GRANT_KEPT, noticed, hold.target(), text, excuse);
    }

    private void notice(Hold hold, List<Hold> later) {
        Call call = hold.call();
        verdict.count(Promise.LOSS_TOLD, 1);
        if (call.untold() && call.lossNotices().size() == 1) {
            // The worker gave up waiting, which it also does when its heap stays full for long.
            TimeSpan overdue = new TimeSpan(
                    call.noticed().orElseThrow(), call.lossNotices().get(0).time());
            String text = hold + " was told " + overdue.length() / MILLI + " ms after it saw the loss";
            Optional<String> excuse = excuses.stall(call.process(), overdue, overdue.length());
            verdict.add(Promise.LOSS_TOLD, overdue.start(), hold.target(), text, excuse);
        } else if (call.untold() || call.lossNotices().size() > 1) {
            String text = hold
                    + (call.untold()
                            ? " was not told"
                            : " was told " + call.lossNotices().size() + " times");
            verdict.add(Promise.LOSS_TOLD, call.noticed().orElseThrow(), hold.target(), text, Optional.empty());
        } else if (call.lossNotices().size() == 1 && !call.released()) {
            long told = call.lossNotices().get(0).time();
            later.stream()
                    .takeWhile(next -> next.from() < told)
                    .filter(next -> next.granted() < told && next.excludes(hold))
                    .findFirst()
                    .ifPresent(next -> {
                        TimeSpan overdue = new TimeSpan(
                                hold.target().isPartition()
                                        ? Math.min(call.deadline(), next.granted() - TIME_TO_TELL)
                                        : call.deadline(),
                                told);
                        Optional<String> excuse = excuses.forgot(hold.target(), call, next.granted())
                                .or(() -> excuses.stall(call.process(), overdue, overdue.length() - TIME_TO_TELL));
                        String text = hold + " was told " + (told - next.granted()) / MILLI + " ms after the grant to "
                                + next;
                        verdict.add(Promise.LOSS_TOLD, next.granted(), hold.target(), text, excuse);
                    });
        }
    }
}
