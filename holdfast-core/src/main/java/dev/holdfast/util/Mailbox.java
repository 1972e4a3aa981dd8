package dev.holdfast.util;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs tasks one at a time and in order, with no thread and no lock. Whoever posts to an idle mailbox runs its task at
 * once, and then those that came meanwhile. Whoever posts to a busy one, a task included, leaves the task and goes on.
 * So that a steady stream cannot capture a thread, what is left after a few dozen tasks goes to a timer.
 */
public abstract class Mailbox {
    private static final Logger log = LoggerFactory.getLogger(Mailbox.class);
    private static final AtomicReferenceFieldUpdater<Mailbox, Object> NEWEST =
            AtomicReferenceFieldUpdater.newUpdater(Mailbox.class, Object.class, "newest");
    private static final int BUDGET = 64;

    /**
     * Null while idle, else the stack of the tasks that wait, or the mailbox itself if none does. A reference to any
     * other object would cost the collector a scan of this one for every task.
     */
    @SuppressWarnings("FieldCanBeFinal") // Written through NEWEST.
    private volatile @Nullable Object newest;

    public abstract Scheduler scheduler();

    public final void post(Runnable task) {
        while (true) {
            Object seen = newest;
            if (seen != null) {
                if (NEWEST.compareAndSet(this, seen, new Letter(task, letterIn(seen)))) {
                    return;
                }
            } else if (NEWEST.compareAndSet(this, null, this)) {
                runFrom(task);
                return;
            }
        }
    }

    /** Posts a task at the given time. It may run even if the timer is cancelled. */
    public final Scheduler.Timer at(long time, Runnable task) {
        return scheduler().at(time, () -> post(task));
    }

    /** Posts the store's reply when it comes. */
    public final <T> void await(CompletableFuture<T> reply, Consumer<T> onAnswer, Consumer<Throwable> onFailure) {
        var unused = reply.handle((answer, failure) -> {
            post(failure == null ? () -> onAnswer.accept(answer) : () -> onFailure.accept(Futures.unwrap(failure)));
            return null;
        });
    }

    private void runFrom(Runnable first) {
        scheduler().workStarted();
        run(first);
        drain();
        scheduler().workEnded();
    }

    private void drain() {
        for (int budget = BUDGET; !NEWEST.compareAndSet(this, this, null); ) {
            if (budget <= 0) {
                scheduler().at(scheduler().now(), this::drain);
                return;
            }
            for (Letter letter = reverse(letterIn(NEWEST.getAndSet(this, this)));
                    letter != null;
                    letter = letter.next) {
                run(letter.task);
                budget--;
            }
        }
    }

    private void run(Runnable task) {
        try {
            task.run();

        } catch (RuntimeException | Error e) {
            // The thread that runs a task is often not the one that posted it.
            log.error("A task of the lock engine failed", e);
        }
    }

    private static @Nullable Letter letterIn(Object state) {
        return state instanceof Letter letter ? letter : null;
    }

    private static @Nullable Letter reverse(@Nullable Letter newest) {
        Letter oldest = null;
        for (Letter letter = newest; letter != null; ) {
            Letter older = letter.next;
            letter.next = oldest;
            oldest = letter;
            letter = older;
        }
        return oldest;
    }

    private static final class Letter {
        final Runnable task;

        @Nullable
        Letter next;

        Letter(Runnable task, @Nullable Letter next) {
            this.task = task;
            this.next = next;
        }
    }
}
