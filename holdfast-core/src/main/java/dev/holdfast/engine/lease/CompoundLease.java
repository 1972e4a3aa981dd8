package dev.holdfast.engine.lease;

import static java.util.stream.Collectors.joining;

import dev.holdfast.HoldfastException;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Scheduler;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The lease of a multi-lock, a term or a run: one or more leases that end together, with something that may have to
 * happen between the holder's letting go and their release.
 */
public final class CompoundLease extends AbstractLease {
    /** Completes once every part has been released or lost. */
    public final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final List<HeldLease> parts;
    private final HeldLease first;
    private final long maxHoldEnds;
    private final @Nullable Thread owner;
    private final BeforeRelease beforeRelease;
    private final CompletableFuture<Void> told = new CompletableFuture<>();
    private volatile boolean releasing;
    private volatile @Nullable HoldfastException failure;

    private CompoundLease(List<HeldLease> parts, long maxHold, @Nullable Thread owner, BeforeRelease beforeRelease) {
        super(parts.get(0).context);
        this.parts = List.copyOf(parts);
        this.owner = owner;
        this.beforeRelease = beforeRelease;
        first = parts.get(0);
        maxHoldEnds = maxHold == Scheduler.NEVER ? maxHold : first.context.scheduler.now() + maxHold;
    }

    /** Joins leases into one, whose loss interrupts {@code owner}. {@code maxHold} counts from now. */
    public static CompoundLease of(
            List<HeldLease> parts, long maxHold, @Nullable Thread owner, BeforeRelease beforeRelease) {
        CompoundLease whole = new CompoundLease(parts, maxHold, owner, beforeRelease);
        parts.forEach(part -> part.addLossReceiver(whole::partLost));
        if (maxHold != Scheduler.NEVER) {
            Scheduler.Timer timer = whole.context.scheduler.at(whole.maxHoldEnds, whole::isValid);
            whole.context.retries.whenDone(whole.ended, timer::cancel);
        }
        return whole;
    }

    @Override
    public String name() {
        return first.name();
    }

    @Override
    public String id() {
        return first.id();
    }

    @Override
    public long token() {
        return first.token();
    }

    @Override
    public long token(String name) {
        return parts.stream()
                .filter(part -> part.name().equals(name))
                .findFirst()
                .orElseThrow(() -> wrongName(name))
                .token();
    }

    @Override
    public boolean isValid() {
        boolean valid = !hasEnded() && partsAreValid();
        if (!valid) {
            interruptIfOwner();
        }
        return valid;
    }

    private boolean partsAreValid() {
        if (context.scheduler.now() >= maxHoldEnds) {
            first.lose(Reason.MAX_HOLD_REACHED);
        }
        for (HeldLease part : parts) {
            if (!part.isValid()) {
                shareLossOf(part);
                return false;
            }
        }
        return true;
    }

    @Override
    public Duration remaining() {
        Duration allowed = Duration.ofNanos(Math.max(0, maxHoldEnds - context.scheduler.now()));
        Duration left = parts.stream()
                .map(HeldLease::remaining)
                .min(Comparator.naturalOrder())
                .filter(shortest -> shortest.compareTo(allowed) < 0)
                .orElse(allowed);
        return isValid() ? left : Duration.ZERO;
    }

    @Override
    public void close() {
        checkMayClose(false);
        CompletableFuture<Boolean> intact = startRelease();
        beforeRelease.await(intact);
        finishRelease(intact.getNow(true));
    }

    @Override
    public List<LeasePart> parts() {
        return List.copyOf(parts);
    }

    @Override
    public HeldLease firstPart() {
        return first;
    }

    @Override
    String quotedNames() {
        return parts.stream().map(HeldLease::quotedNames).collect(joining(", "));
    }

    @Override
    @Nullable
    Thread threadToInterrupt() {
        return owner;
    }

    @Override
    public CompletableFuture<?> startExtension(long length) {
        return Futures.all(parts.stream().map(part -> part.startExtension(length)));
    }

    @Override
    CompletableFuture<Boolean> letGo() {
        CompletableFuture<Boolean> intact = new CompletableFuture<>();
        context.retries.whenDone(ended, () -> intact.complete(loss() == null && failure == null));
        context.retries.whenDone(beforeRelease.start(), (value, thrown) -> {
            if (thrown instanceof HoldfastException own) {
                failure = own;
            }
            releaseParts();
        });
        return intact;
    }

    @Override
    void finishRelease(boolean intact) {
        super.finishRelease(intact);
        HoldfastException known = failure;
        if (!intact && known != null) {
            throw Futures.asOwn(known);
        }
    }

    @Override
    void checkMayClose(boolean delayed) {
        beforeRelease.checkMayClose(delayed);
    }

    @Override
    void delayRelease(ReleaseDelay delay) {
        parts.forEach(part -> part.delayRelease(delay));
    }

    /** Every part, lost or not, stays in the store until the holder has heard. */
    @Override
    void endByLoss(LeaseLoss news) {
        announce(news, () -> {
            told.complete(null);
            releaseParts();
        });
    }

    private void releaseParts() {
        synchronized (this) {
            if (releasing) {
                return;
            }
            releasing = true;
        }
        try {
            // A part that is lost goes back by itself, and a thread that holds it has yet to unlock it.
            List<CompletableFuture<Boolean>> intact = parts.stream()
                    .map(part -> part.loss() == null ? part.startRelease() : CompletableFuture.completedFuture(false))
                    .toList();
            context.retries.whenDone(Futures.all(intact.stream()), () -> {
                for (int i = 0; i < parts.size(); i++) {
                    if (!intact.get(i).join()) {
                        parts.get(i).foundGone();
                        shareLossOf(parts.get(i));
                    }
                }
                ended.complete(null);
            });
        } catch (VirtualMachineError e) {
            releasing = false;
            throw e;
        }
    }

    /** The part's own news may still be on its way. */
    private void shareLossOf(HeldLease part) {
        LeaseLoss news = part.loss();
        if (news != null) {
            var unused = partLost(news);
        }
    }

    private CompletableFuture<Void> partLost(LeaseLoss news) {
        recordLoss(news, true);
        return told;
    }

    /** What happens after the holder has let go of a valid lease, while its names are still held. */
    public interface BeforeRelease {
        BeforeRelease NONE = () -> CompletableFuture.completedFuture(true);

        /** Must not block, and must be safe to repeat. If it fails with a {@link HoldfastException}, so does closing. */
        CompletableFuture<?> start();

        /** Throws if the lease may not be closed now, or not with a delay. */
        default void checkMayClose(boolean delayed) {}

        /** Waits, as long as the caller of {@code close()} should, for the release that follows. */
        default void await(CompletableFuture<?> release) {
            release.join();
        }
    }
}
