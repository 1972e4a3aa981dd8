package dev.holdfast.engine;

import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Scheduler;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call of a multi-lock. It waits for one name at a time, in sorted order, which is what rules out deadlock. */
final class Gathering extends Quest<CompoundLease> {
    /**
     * How long after its wait a call keeps to the order, so that two calls that do not wait cannot refuse each other.
     * Then it tries all the rest at once, which cannot deadlock either and takes one round trip.
     */
    private static final long ORDERLY = 100 * Terms.MILLI;

    private final List<Acquirer> parts;
    private final Terms terms;
    private final @Nullable Thread owner;

    /** Counts the fresh starts, so that a late answer to an earlier one is ignored. */
    private int round;

    private Scheduler.@Nullable Timer upkeep;

    /** Creates one whose lease, if its terms say so, interrupts {@code caller} on a loss. */
    Gathering(List<Acquirer> parts, long wait, @Nullable Thread caller) {
        super(parts.get(0), wait);
        this.parts = parts;
        terms = first.terms();
        owner = terms.interruptOnLoss() ? caller : null;
    }

    @Override
    void begin() {
        watchTheTime();
        if (!terms.renewed()) {
            keepFixedLeasesAlive();
        }
        askForNext();
    }

    @Override
    void ended() {
        super.ended();
        if (upkeep != null) {
            upkeep.cancel();
        }
    }

    private void askForNext() {
        int next = held.size();
        int end = scheduler().now() - ORDERLY > until ? parts.size() : next + 1;
        for (Acquirer part : parts.subList(next, end)) {
            // The maximum hold time is the whole lease's, and has not begun.
            ask(part.on(terms.withoutMaxHold()), timeLeft(), this::won, holder -> busy(part, holder));
        }
    }

    private void won(HeldLease lease) {
        lease.onLost(loss -> startAgainWithout(lease));
        if (isAsking()) {
            return;
        }
        if (held.size() < parts.size()) {
            askForNext();
        } else if (terms.renewed() || scheduler().now() - held.get(0).since <= terms.lease() / 100) {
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
        upkeep = stepAt(scheduler().now() + terms.lease() / 3, () -> {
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
        var unused = extendAll()
                .whenComplete((nothing, failure) -> step(() -> {
                    if (round == asked) {
                        deliver();
                    }
                }));
    }

    private CompletableFuture<Void> extendAll() {
        return Futures.all(held.stream().map(lease -> lease.startExtension(terms.lease())));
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
            succeed(CompoundLease.of(held, terms.maxHold(), owner, CompoundLease.Epilogue.NONE));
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
