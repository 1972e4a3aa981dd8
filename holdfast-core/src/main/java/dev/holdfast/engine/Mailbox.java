package dev.holdfast.engine;

import dev.holdfast.spi.Scheduler;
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
abstract class Mailbox {
    private static final Logger log = LoggerFactory.getLogger(Mailbox.class);
    private static final AtomicReferenceFieldUpdater<Mailbox, Letter> NEWEST =
            AtomicReferenceFieldUpdater.newUpdater(Mailbox.class, Letter.class, "newest");
    private static final int BUDGET = 64;
    private static final Letter BUSY = new Letter(() -> {}, null);

    /** Null while idle; otherwise a stack of the tasks that wait, which ends in {@link #BUSY}. */
    @SuppressWarnings("FieldCanBeFinal") // Written through NEWEST.
    private volatile @Nullable Letter newest;

    abstract Scheduler scheduler();

    /** Runs after each task. */
    abstract void afterTask();

    final void post(Runnable task) {
        while (true) {
            Letter seen = newest;
            if (seen != null) {
                if (NEWEST.compareAndSet(this, seen, new Letter(task, seen))) {
                    return;
                }
            } else if (NEWEST.compareAndSet(this, null, BUSY)) {
                runFrom(task);
                return;
            }
        }
    }

    /** Posts a task at the given time. It may run even if the timer is cancelled. */
    final Scheduler.Timer at(long time, Runnable task) {
        return scheduler().at(time, () -> post(task));
    }

    /** Posts the store's reply when it comes. */
    final <T> void await(CompletableFuture<T> reply, Consumer<T> onAnswer, Consumer<Throwable> onFailure) {
        var unused = reply.handle((answer, failure) -> {
            post(failure == null ? () -> onAnswer.accept(answer) : () -> onFailure.accept(Errors.unwrap(failure)));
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
        for (int budget = BUDGET; !NEWEST.compareAndSet(this, BUSY, null); ) {
            if (budget <= 0) {
                scheduler().at(scheduler().now(), this::drain);
                return;
            }
            for (Letter letter = reverse(NEWEST.getAndSet(this, BUSY)); letter != null; letter = letter.next) {
                run(letter.task);
                budget--;
            }
        }
    }

    private void run(Runnable task) {
        try {
            task.run();
            afterTask();
        } catch (RuntimeException | Error e) {
            // The thread that runs a task is often not the one that posted it.
            log.error("A task of the lock engine failed", e);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static @Nullable Letter reverse(Letter newest) {
        Letter oldest = null;
        for (Letter letter = newest; letter != null && letter != BUSY; ) {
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
