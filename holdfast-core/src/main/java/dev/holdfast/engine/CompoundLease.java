package dev.holdfast.engine;

import static java.util.stream.Collectors.joining;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LeaseLostException;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The lease of a multi-lock, a term or a run: one or more leases that end together, with something that may have to
 * happen between the holder's letting go and their release.
 */
final class CompoundLease implements Lease {
    private static final Logger log = LoggerFactory.getLogger(Lease.class);

    /** Completes once every part has been released or lost. */
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final List<HeldLease> parts;
    private final HeldLease first;
    private final Engine engine;
    private final long maxHoldEnds;
    private final @Nullable Thread owner;
    private final Epilogue epilogue;
    private final CompletableFuture<Void> told = new CompletableFuture<>();

    // Written under this object's monitor, which is never held while blocking.
    private volatile boolean released;
    private volatile @Nullable LeaseLoss loss;
    /** Null once they are being told. */
    private @Nullable List<Consumer<LeaseLoss>> listeners = new ArrayList<>();

    private CompoundLease(List<HeldLease> parts, long maxHold, @Nullable Thread owner, Epilogue epilogue) {
        this.parts = List.copyOf(parts);
        this.owner = owner;
        this.epilogue = epilogue;
        first = parts.get(0);
        engine = first.grant.gate.engine;
        maxHoldEnds = maxHold == Scheduler.NEVER ? maxHold : engine.scheduler.now() + maxHold;
    }

    /** Joins leases into one, whose loss interrupts {@code owner}. {@code maxHold} counts from now. */
    static CompoundLease of(List<HeldLease> parts, long maxHold, @Nullable Thread owner, Epilogue epilogue) {
        CompoundLease whole = new CompoundLease(parts, maxHold, owner, epilogue);
        parts.forEach(part -> part.onLost(whole::partLost));
        if (maxHold != Scheduler.NEVER) {
            Scheduler.Timer timer = whole.engine.scheduler.at(whole.maxHoldEnds, whole::isValid);
            var unused = whole.ended.thenRun(timer::cancel);
        }
        return whole;
    }

    static CompletableFuture<Void> forAll(List<HeldLease> parts, Function<HeldLease, CompletableFuture<?>> action) {
        return CompletableFuture.allOf(parts.stream().map(action).toArray(CompletableFuture<?>[]::new));
    }

    static CompletableFuture<Boolean> extend(HeldLease part, long length) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        part.grant.gate.post(() -> part.grant.extend(part, length, done));
        return done;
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
        Limits.present("The name", name);
        return parts.stream()
                .filter(part -> part.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "This lease is not on lock " + Text.quote(name) + ". Give one of " + names() + "."))
                .token();
    }

    @Override
    public boolean isValid() {
        if (released || loss != null) {
            return false;
        }
        if (engine.scheduler.now() >= maxHoldEnds) {
            first.lose(Reason.MAX_HOLD_REACHED);
        }
        for (HeldLease part : parts) {
            if (!part.isValid()) {
                noteLossOf(part);
                return false;
            }
        }
        return true;
    }

    @Override
    public void checkValid() {
        if (!isValid()) {
            throwIfLost();
            throw new IllegalMonitorStateException("The lease on " + names() + " has been released");
        }
    }

    @Override
    public Duration remaining() {
        Duration allowed = Duration.ofNanos(Math.max(0, maxHoldEnds - engine.scheduler.now()));
        Duration left = parts.stream()
                .map(HeldLease::remaining)
                .min(Comparator.naturalOrder())
                .filter(shortest -> shortest.compareTo(allowed) < 0)
                .orElse(allowed);
        return isValid() ? left : Duration.ZERO;
    }

    @Override
    public void onLost(Consumer<LeaseLoss> listener) {
        Limits.present("The listener", listener);
        LeaseLoss known;
        synchronized (this) {
            known = loss;
            if (listeners != null) {
                listeners.add(listener);
                return;
            }
        }
        if (known != null) {
            var unused = engine.callbacks.tell(List.of(listener), known);
        }
    }

    @Override
    public void extend(Duration duration) {
        long length = Limits.extension(duration).toNanos();
        checkValid();
        engine.queries.ask(
                "extend",
                name(),
                attempt -> forAll(parts, part -> extend(part, length)).thenApply(nothing -> true));
        checkValid();
    }

    @Override
    public void close() {
        CompletableFuture<Boolean> intact = startRelease();
        epilogue.await(intact);
        if (!intact.getNow(true)) {
            throwIfLost();
        }
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        CompletableFuture<Void> closed = new CompletableFuture<>();
        var unused = startRelease()
                .thenAccept(intact -> engine.callbacks.run(() -> {
                    LeaseLoss known = loss;
                    if (intact || known == null) {
                        closed.complete(null);
                    } else {
                        closed.completeExceptionally(new LeaseLostException(known));
                    }
                }));
        return closed;
    }

    @Override
    public String toString() {
        return "Lease[" + names() + ", " + (isValid() ? "valid" : loss != null ? "lost" : "released") + "]";
    }

    /** Ends the lease at once. The result, always true for a second call, tells whether it lasted to its release. */
    CompletableFuture<Boolean> startRelease() {
        boolean unusedValid = isValid(); // Records a deadline that has passed.
        synchronized (this) {
            boolean again = released;
            released = true;
            if (again || loss != null) {
                return CompletableFuture.completedFuture(again);
            }
        }
        return epilogue.start().thenCompose(done -> releaseParts()).thenApply(nothing -> loss == null);
    }

    private CompletableFuture<Void> releaseParts() {
        return forAll(
                        parts,
                        part -> part.startRelease().thenAccept(intact -> {
                            if (!intact && !noteLossOf(part)) {
                                foundGone(part);
                            }
                        }))
                .thenRun(() -> ended.complete(null));
    }

    private void foundGone(HeldLease part) {
        Loss gone = new Loss(part.name(), part.token(), Reason.GONE_FROM_STORE);
        if (note(gone)) {
            engine.callbacks.run(() -> log.warn("{}", gone));
            var unused = engine.callbacks.tell(List.of(this::partLost), gone);
        }
    }

    /** Runs on a listener thread. A lost part stays in the store until this returns, so the holder hears first. */
    private void partLost(LeaseLoss partLoss) {
        note(partLoss);
        List<Consumer<LeaseLoss>> toTell;
        LeaseLoss news;
        synchronized (this) {
            toTell = listeners;
            listeners = null;
            news = loss;
        }
        if (toTell != null && news != null) {
            tell(toTell, news);
        } else if (partLoss.reason() != Reason.DEADLINE_PASSED) {
            told.join();
        }
    }

    private void tell(List<Consumer<LeaseLoss>> toTell, LeaseLoss news) {
        Scheduler.Timer limit =
                engine.scheduler.at(engine.scheduler.now() + Engine.LISTENER_WAIT, () -> told.complete(null));
        var unused = told.thenRun(limit::cancel).thenCompose(nothing -> releaseParts());
        for (Consumer<LeaseLoss> listener : toTell) {
            try {
                listener.accept(news);
            } catch (Throwable e) {
                log.error("A listener failed on this news: {}", news, e);
            }
        }
        told.complete(null);
    }

    /** Tells whether the part was lost. */
    private boolean noteLossOf(HeldLease part) {
        try {
            part.throwIfLost();
            return false;
        } catch (LeaseLostException e) {
            note(e.loss());
            return true;
        }
    }

    /** Tells whether this is the first loss. */
    private synchronized boolean note(LeaseLoss news) {
        if (loss != null) {
            return false;
        }
        loss = news;
        // Under the monitor, so that it cannot hit a thread that has released and gone on to other work.
        if (owner != null && !released) {
            owner.interrupt();
        }
        return true;
    }

    private void throwIfLost() {
        LeaseLoss known = loss;
        if (known != null) {
            throw new LeaseLostException(known);
        }
    }

    private String names() {
        return parts.stream().map(part -> Text.quote(part.name())).collect(joining(", "));
    }

    /** What happens after the holder has let go of a valid lease, while its names are still held. */
    interface Epilogue {
        Epilogue NONE = () -> CompletableFuture.completedFuture(true);

        /** Must not block, and its result must not fail. */
        CompletableFuture<?> start();

        /** Waits, as long as the caller of {@code close()} should, for the release that follows. */
        default void await(CompletableFuture<?> release) {
            release.join();
        }
    }
}
