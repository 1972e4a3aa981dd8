package dev.holdfast.engine;

import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Scheduler;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call that takes several steps at the store, under one wait. The steps run in its mailbox, on whichever thread has
 * the news. However it ends, the leases that it has won are either part of its result or released.
 */
abstract class Quest<T> extends Mailbox {
    /** How long a call may go on after its wait. It keeps timed calls within one second. */
    private static final long OVERRUN = 900 * Terms.MILLI;

    final Acquirer first;
    final Engine engine;
    final long wait;
    /** When the wait ends, or {@link Scheduler#NEVER}. */
    final long until;

    final List<HeldLease> held = new ArrayList<>();

    private final Claimant claimant;
    private final CompletableFuture<T> outcome = new CompletableFuture<>();
    private final Set<Waiter> waiters = new HashSet<>();

    private Scheduler.@Nullable Timer limit;
    private @Nullable Runnable lastWord;
    private long endsBy = Scheduler.NEVER;
    private boolean committed;

    /** Must be called on the caller's thread, whose name the store records. */
    Quest(Acquirer first, long wait) {
        this.first = first;
        this.engine = first.engine();
        this.wait = wait;
        until = wait == Scheduler.NEVER ? wait : engine.scheduler.now() + wait;
        claimant = engine.claimant(first.terms());
    }

    /** Takes the first step. */
    abstract void begin();

    /** If the result and an interrupt cross, the caller gets both. */
    final T await() throws InterruptedException {
        first.throwIfInterrupted();
        post(this::begin);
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

    final T awaitUninterruptibly() {
        post(this::begin);
        return Futures.resultOf(outcome);
    }

    /** Hands the result to {@code receiver} on a callback thread. Completing the returned future withdraws the call. */
    final <R> CompletableFuture<R> async(BiConsumer<T, CompletableFuture<R>> receiver) {
        CompletableFuture<R> result = new CompletableFuture<>();
        var unusedWithdrawal = result.whenComplete((value, failure) -> post(this::withdraw));
        var unusedDelivery = outcome.whenComplete((value, failure) -> engine.callbacks.run(() -> {
            if (failure == null) {
                receiver.accept(value, result);
            } else {
                result.completeExceptionally(failure);
            }
        }));
        post(this::begin);
        return result;
    }

    @Override
    final Scheduler scheduler() {
        return engine.scheduler;
    }

    @Override
    final void afterTask() {}

    /** Posts a task that is dropped if the call has ended. */
    final void step(Runnable task) {
        postNews(() -> {
            if (!outcome.isDone()) {
                task.run();
            }
        });
    }

    /** Takes the next step with the store's reply, or fails the call. */
    final <A> void then(CompletableFuture<A> reply, Consumer<A> next) {
        var unused = reply.whenComplete((answer, failure) ->
                step(failure == null ? () -> next.accept(answer) : () -> fail(Errors.unwrap(failure))));
    }

    /** Posts a task that may start or report a wait. A probe runs users' code then, so it needs a thread for that. */
    private void postNews(Runnable task) {
        if (engine.probe == null) {
            post(task);
        } else {
            engine.callbacks.runWatched(() -> post(task));
        }
    }

    /** Has the call end soon after its wait, whatever the store does. */
    final void watchTheTime() {
        if (until != Scheduler.NEVER) {
            limit = stepAt(until, () -> {
                // Counted from now, so that a pause of this process is not blamed on the store.
                endsBy = scheduler().now() + OVERRUN;
                limit = stepAt(endsBy, this::overrun);
            });
            endsBy = until + OVERRUN;
        }
    }

    final boolean hasTimeFor(long nanos) {
        return scheduler().now() + nanos < endsBy;
    }

    final Scheduler.Timer stepAt(long time, Runnable task) {
        return scheduler().at(time, () -> step(task));
    }

    /** Sets how the call ends if its time runs out. Null blames the store. */
    final void ifTimeRunsOut(@Nullable Runnable ending) {
        lastWord = ending;
    }

    /** From here on, the caller cannot withdraw the call. Its time limit stands. */
    final void commit() {
        committed = true;
    }

    final long timeLeft() {
        return until == Scheduler.NEVER
                ? until
                : Math.max(0, until - scheduler().now());
    }

    final boolean isAsking() {
        return !waiters.isEmpty();
    }

    /** Waits for one name. A lease is added to {@link #held}, and a failure ends the call. */
    final void ask(Acquirer acquirer, long patience, Consumer<HeldLease> onWon, Consumer<@Nullable Holder> onBusy) {
        Waiter waiter =
                engine.startWait(acquirer.name(), acquirer.terms(), claimant, Waiter.Ownership.ASYNC_HANDLE, patience);
        waiters.add(waiter);
        var unused = waiter.outcome.thenAccept(answer -> postNews(() -> {
            waiter.report(answer, scheduler().now());
            boolean wanted = waiters.remove(waiter);
            if (answer instanceof Waiter.Won won) {
                if (wanted) {
                    held.add(won.lease());
                    onWon.accept(won.lease());
                } else {
                    var unusedRelease = won.lease().startRelease();
                }
            } else if (wanted && answer instanceof Waiter.Busy busy) {
                onBusy.accept(busy.holder());
            } else if (wanted && answer instanceof Waiter.Failed failed) {
                fail(failed.error());
            }
        }));
    }

    /** Withdraws every wait and releases every lease. The result completes when the store has had time to confirm. */
    final CompletableFuture<Void> letGo() {
        waiters.forEach(engine::withdraw);
        waiters.clear();
        CompletableFuture<Void> released = Futures.all(held.stream().map(HeldLease::startRelease));
        held.clear();
        return released;
    }

    /** Lets go, and ends the call once that is confirmed, so that its caller's next step finds the names free. */
    final void letGoAndThen(Runnable ending) {
        lastWord = ending;
        var unused = letGo().thenRun(() -> step(ending));
    }

    final void succeed(T result) {
        ended();
        outcome.complete(result);
    }

    final void fail(Throwable error) {
        ended();
        var unused = letGo();
        outcome.completeExceptionally(error);
    }

    /** Stops the timers. */
    void ended() {
        if (limit != null) {
            limit.cancel();
        }
    }

    private void withdraw() {
        if (!committed && !outcome.isDone()) {
            fail(new CancellationException());
        }
    }

    private void overrun() {
        if (lastWord != null) {
            lastWord.run();
        } else {
            fail(Errors.storeFailure("take", first.name(), null));
        }
    }
}
