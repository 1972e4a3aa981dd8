package dev.holdfast.engine.locks;

import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.MultiStepCall;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.spi.Holder;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Scheduler;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One call of a multi-lock. It waits for one name at a time, in sorted order, which is what rules out deadlock. */
final class MultiLockCall<T> extends MultiStepCall<T> {
    /**
     * How long after its wait a call keeps to the order, so that two calls that do not wait cannot refuse each other.
     * Then it tries all the rest at once, which cannot deadlock either and takes one round trip.
     */
    private static final long IN_ORDER_GRACE = 100 * Scheduler.MILLI;

    private final List<Acquirer> parts;
    private final LeaseSettings settings;
    private final Function<List<HeldLease>, T> result;

    /** Counts the fresh starts, so that a late answer to an earlier one is ignored. */
    private int round;

    private Scheduler.@Nullable Timer upkeep;

    /** The parts are all renewed, or all fixed for one time. Their leases get their maximum hold from {@code result}. */
    MultiLockCall(List<Acquirer> parts, long wait, Function<List<HeldLease>, T> result) {
        super(parts.get(0), wait);
        this.parts = parts;
        this.result = result;
        settings = first.settings();
    }

    @Override
    protected void begin() {
        startWaitTimer();
        if (!settings.renewed()) {
            keepFixedLeasesAlive();
        }
        askForNext();
    }

    @Override
    protected void ended() {
        super.ended();
        if (upkeep != null) {
            upkeep.cancel();
        }
    }

    private void askForNext() {
        int next = held.size();
        int end = scheduler().now() - IN_ORDER_GRACE > until ? parts.size() : next + 1;
        for (Acquirer part : parts.subList(next, end)) {
            // The maximum hold time is the whole lease's, and has not begun.
            ask(part.on(part.settings().withoutMaxHold()), timeLeft(), this::won, holder -> busy(part, holder));
        }
    }

    private void won(HeldLease lease) {
        lease.onLost(loss -> startAgainWithout(lease));
        if (isAsking()) {
            return;
        }
        if (held.size() < parts.size()) {
            askForNext();
        } else if (settings.renewed() || scheduler().now() - held.get(0).since <= settings.lease() / 100) {
            deliver();
        } else {
            restartFixedLeases();
        }
    }

    private void startAgainWithout(HeldLease lost) {
        step(() -> {
            if (held.contains(lost)) {
                startAgain();
            }
        });
    }

    private void busy(Acquirer part, @Nullable Holder holder) {
        letGoAndThen(() -> fail(Errors.timeout(part.name(), wait, holder)));
    }

    private void keepFixedLeasesAlive() {
        upkeep = stepAt(scheduler().now() + settings.lease() / 3, () -> {
            var unused = extendAll();
            keepFixedLeasesAlive();
        });
    }

    /** Gives the early names their full time again. Without an answer they keep the time that they have. */
    private void restartFixedLeases() {
        int asked = round;
        ifTimeRunsOut(() -> {
            if (!tryToDeliver()) {
                fail(Errors.storeFailure("take", first.name(), null));
            }
        });
        context.retries.whenDone(
                extendAll(),
                () -> step(() -> {
                    if (round == asked) {
                        deliver();
                    }
                }));
    }

    private CompletableFuture<Void> extendAll() {
        return Futures.all(held.stream().map(lease -> lease.startExtension(settings.lease())));
    }

    private void deliver() {
        if (!tryToDeliver()) {
            startAgain();
        }
    }

    private boolean tryToDeliver() {
        boolean intact = held.stream().allMatch(HeldLease::isValid);
        if (intact) {
            held.sort(Comparator.comparing(HeldLease::name));
            succeed(result.apply(List.copyOf(held)));
        }
        return intact;
    }

    /** Taking a lost name back while holding later ones would break the order. */
    private void startAgain() {
        round++;
        ifTimeRunsOut(null);
        var unused = letGo();
        askForNext();
    }
}
