package dev.holdfast.engine.acquire;

import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Mailbox;
import dev.holdfast.util.Retries;
import dev.holdfast.util.RunningTimer;
import dev.holdfast.util.Scheduler;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call that takes several steps at the store, under one wait. The steps run in its mailbox, on whichever thread has
 * the news. However it ends, the leases that it has won are either part of its result or released.
 */
public abstract class MultiStepCall<T> extends Mailbox {
    /** How long a call may go on after its wait. It keeps timed calls within one second. */
    private static final long OVERRUN = 900 * Scheduler.MILLI;

    protected final Acquirer first;
    protected final ClientContext context;
    protected final long wait;
    /** When the wait ends, or {@link Scheduler#NEVER}. */
    protected final long until;

    protected final List<HeldLease> held = new ArrayList<>();

    private final Claimant claimant;
    private final CompletableFuture<T> outcome = new CompletableFuture<>();
    private final Set<Waiter> waiters = new HashSet<>();

    private final Retries.Step abandonment = Retries.step(() -> post(() -> fail(new CancellationException())));
    private Scheduler.@Nullable Timer limit;
    private @Nullable RunningTimer overrun;
    private @Nullable Runnable onTimeOut;
    private boolean timed;
    private boolean committed;

    /** Must be called on the caller's thread, whose name the store records. */
    protected MultiStepCall(Acquirer first, long wait) {
        super(first.context().retries);
        this.first = first;
        this.context = first.context();
        this.wait = wait;
        until = wait == Scheduler.NEVER ? wait : context.scheduler.now() + wait;
        claimant = first.claimant();
    }

    /** Takes the first step. */
    protected abstract void begin();

    /** Blocks for the result. If it and an interrupt cross, the caller gets both. */
    public final T await() throws InterruptedException {
        first.throwIfInterrupted();
        post(this::start);
        try {
            return outcome.get();
        } catch (ExecutionException e) {
            return Futures.resultOf(outcome);
        } catch (InterruptedException e) {
            post(this::withdraw);
            Thread.currentThread().interrupt();
            try {
                return Futures.resultOf(outcome);
            } catch (CancellationException withdrawn) {
                var unused = Thread.interrupted();
                throw e;
            }
        }
    }

    public final T awaitUninterruptibly() {
        post(this::start);
        return Futures.resultOf(outcome);
    }

    /** Gives up the call and all that it has won, because an error of the JVM has ended its caller's wait or work. */
    public final void abandon(VirtualMachineError why) {
        context.retries.add(abandonment, why);
    }

    /**
     * Hands the result to {@code receiver}, which must be safe to repeat, on a callback thread, or fails {@code result}.
     * Completing that withdraws the call.
     */
    public final void async(CompletableFuture<?> result, Consumer<T> receiver) {
        context.retries.whenDone(result, () -> post(this::withdraw));
        context.retries.whenDone(
                outcome,
                (value, failure) -> context.callbacks.run(() -> {
                    if (failure == null) {
                        receiver.accept(value);
                    } else {
                        result.completeExceptionally(failure);
                    }
                }));
        post(this::start);
    }

    @Override
    public final Scheduler scheduler() {
        return context.scheduler;
    }

    /** Ends the call as if its time had run out, since nobody knows how far its last step got. */
    @Override
    protected final void recover(Throwable cause) {
        if (!outcome.isDone()) {
            giveUp(cause);
        }
    }

    @Override
    protected final void resumeOn(Runnable resume) {
        if (context.probe == null) {
            resume.run();
        } else {
            context.callbacks.runWatched(resume);
        }
    }

    /** Posts a task that is dropped if the call has ended. */
    protected final void step(Runnable task) {
        postWhereProbeMayRun(() -> {
            if (!outcome.isDone()) {
                task.run();
            }
        });
    }

    /** Takes the next step with the store's reply, or fails the call. */
    protected final <A> void then(CompletableFuture<A> reply, Consumer<A> next) {
        context.retries.whenDone(
                reply, (answer, failure) -> step(failure == null ? () -> next.accept(answer) : () -> fail(failure)));
    }

    /** Posts a task that may start or report a wait. A probe runs users' code then, so it needs a thread for that. */
    private void postWhereProbeMayRun(Runnable task) {
        if (context.probe == null) {
            post(task);
        } else {
            context.callbacks.runWatched(() -> post(task));
        }
    }

    /** Has the call end soon after its wait, whatever the store does. */
    protected final void startWaitTimer() {
        if (until != Scheduler.NEVER) {
            timed = true;
            limit = stepAt(
                    until, () -> overrun = RunningTimer.start(scheduler(), OVERRUN, () -> step(() -> giveUp(null))));
        }
    }

    protected final boolean hasTimeFor(long nanos) {
        long now = scheduler().now();
        return !timed || now + nanos < (overrun != null ? overrun.endsAt() : Math.max(until, now) + OVERRUN);
    }

    protected final Scheduler.Timer stepAt(long time, Runnable task) {
        return scheduler().at(time, () -> step(task));
    }

    /** Sets how the call ends if its time runs out. Null blames the store. */
    protected final void ifTimeRunsOut(@Nullable Runnable ending) {
        onTimeOut = ending;
    }

    /** From here on, the caller cannot withdraw the call. Its time limit stands. */
    protected final void commit() {
        committed = true;
    }

    protected final long timeLeft() {
        return until == Scheduler.NEVER
                ? until
                : Math.max(0, until - scheduler().now());
    }

    protected final boolean isAsking() {
        return !waiters.isEmpty();
    }

    /** Waits for one name. A lease is added to {@link #held}, and a failure ends the call. */
    protected final void ask(
            Acquirer acquirer, long waitNanos, Consumer<HeldLease> onWon, Consumer<@Nullable Holder> onBusy) {
        Waiter waiter = new Waiter(
                acquirer,
                claimant,
                LeaseOwner.Kind.ASYNC_HANDLE,
                waitNanos,
                ended -> postWhereProbeMayRun(() -> answered(ended, onWon, onBusy)));
        waiters.add(waiter);
        waiter.start();
    }

    private void answered(Waiter waiter, Consumer<HeldLease> onWon, Consumer<@Nullable Holder> onBusy) {
        waiter.tellProbe();
        boolean wanted = waiters.remove(waiter);
        Waiter.Outcome answer = waiter.outcome();
        if (answer instanceof Waiter.Won won) {
            if (wanted) {
                held.add(won.lease());
                onWon.accept(won.lease());
            } else if (!held.contains(won.lease())) {
                var unused = won.lease().startRelease();
            }
        } else if (wanted && answer instanceof Waiter.Busy busy) {
            onBusy.accept(busy.holder());
        } else if (wanted && answer instanceof Waiter.Failed failed) {
            fail(failed.error());
        }
    }

    /** Withdraws every wait and releases every lease. The result completes when the store has had time to confirm. */
    protected final CompletableFuture<Void> letGo() {
        waiters.forEach(Waiter::withdraw);
        waiters.clear();
        CompletableFuture<Void> released = Futures.all(held.stream().map(HeldLease::startRelease));
        held.clear();
        return released;
    }

    /** Lets go, and ends the call once that is confirmed, so that its caller's next step finds the names free. */
    protected final void letGoAndThen(Runnable ending) {
        onTimeOut = ending;
        context.retries.whenDone(letGo(), () -> step(ending));
    }

    protected final void succeed(T result) {
        ended();
        outcome.complete(result);
    }

    protected final void fail(Throwable error) {
        ended();
        var unused = letGo();
        outcome.completeExceptionally(error);
    }

    /** Stops the timers. */
    protected void ended() {
        if (limit != null) {
            limit.cancel();
        }
        if (overrun != null) {
            overrun.cancel();
        }
    }

    private void start() {
        if (context.pendingCalls.isFull()) {
            fail(context.pendingCalls.refusal(first.name()));
        } else if (!outcome.isDone()) {
            begin();
        }
    }

    private void withdraw() {
        if (!committed && !outcome.isDone()) {
            fail(new CancellationException());
        }
    }

    private void giveUp(@Nullable Throwable cause) {
        if (onTimeOut != null) {
            onTimeOut.run();
        } else {
            fail(Errors.storeFailure("take", first.name(), cause));
        }
    }
}
