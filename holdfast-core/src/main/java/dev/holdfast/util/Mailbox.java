package dev.holdfast.util;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks one at a time and in order, with no thread and no lock. Whoever posts to an idle mailbox runs its task at
 * once, and then those that came meanwhile. Whoever posts to a busy one, a task included, leaves the task and goes on.
 * So that a steady stream cannot capture a thread, what is left after a few dozen tasks goes to the timer thread.
 *
 * <p>So does what is left when a task throws. That thread calls {@link #recover}, and then runs the task again, which
 * must therefore be safe to repeat. A task that fails twice, and not for lack of heap or stack, is dropped.
 */
public abstract class Mailbox extends Retries.Step {
    private static final AtomicReferenceFieldUpdater<Mailbox, Object> NEWEST =
            AtomicReferenceFieldUpdater.newUpdater(Mailbox.class, Object.class, "newest");
    private static final int BUDGET = 64;

    private final Retries retries;

    /**
     * Null while idle, else the stack of the tasks that wait, or the mailbox itself if none does. A reference to any
     * other object would cost the collector a scan of this one for every task.
     */
    @SuppressWarnings("FieldCanBeFinal") // Written through NEWEST.
    private volatile @Nullable Object newest;

    /** Whether the mailbox is busy but waits for another thread, to which the fields below leave its work. */
    private volatile boolean suspended;

    private @Nullable Throwable failure;
    private @Nullable Runnable unfinished;
    private @Nullable QueuedTask unread;

    protected Mailbox(Retries retries) {
        this.retries = retries;
    }

    public abstract Scheduler scheduler();

    /** Brings the state back in order after a task has been cut off at any point. It must be safe to repeat. */
    protected abstract void recover(Throwable cause);

    /** Goes on with suspended work. It is called on the timer thread. */
    protected void resumeOn(Runnable resume) {
        resume.run();
    }

    /** Has the task run. If this throws, it will not be. */
    public final void post(Runnable task) {
        work(task);
    }

    /** Posts a task at the given time. It may run even if the timer is cancelled. */
    public final Scheduler.Timer at(long time, Runnable task) {
        return scheduler().at(time, () -> post(task));
    }

    /** Posts the store's reply when it comes. */
    public final <T> void await(CompletableFuture<T> reply, Consumer<T> onAnswer, Consumer<Throwable> onFailure) {
        retries.whenDone(
                reply,
                (answer, error) -> post(error == null ? () -> onAnswer.accept(answer) : () -> onFailure.accept(error)));
    }

    @Override
    protected void retry() {
        resumeOn(() -> work(null));
    }

    /**
     * Takes the mailbox for a new task, or with none for its suspended work, and runs all that there is. It is one
     * method, because between taking the mailbox and the {@code try} even a call could overflow the stack.
     */
    @SuppressWarnings("ReferenceEquality")
    private void work(@Nullable Runnable posted) {
        Scheduler scheduler = scheduler();
        if (posted != null ? !queueOrTake(posted) : !takeSuspended()) {
            return;
        }
        Runnable task = posted;
        Runnable repeated = null;
        QueuedTask rest = null;
        boolean handingOver = false;
        try {
            scheduler.workStarted();
            if (posted == null) {
                task = repeated = unfinished;
                rest = unread;
                unfinished = null;
                unread = null;
                if (failure != null) {
                    recover(failure);
                    failure = null;
                }
            }
            for (int budget = BUDGET; ; ) {
                if (task != null) {
                    task.run();
                    task = null;
                    budget--;
                } else if (rest == null && NEWEST.compareAndSet(this, this, null)) {
                    break;
                } else if (budget <= 0) {
                    unread = rest;
                    handingOver = true;
                    suspended = true;
                    scheduler.set(scheduler.now(), this::retry, true);
                    break;
                } else if (rest == null) {
                    rest = takeQueued();
                } else {
                    task = rest.task;
                    rest = rest.next;
                }
            }
        } catch (Throwable e) {
            if (!handingOver) {
                unfinished = task != repeated || e instanceof VirtualMachineError ? task : null;
                unread = rest;
                failure = e;
                suspended = true;
            }
            retries.cause = e;
            synchronized (retries) {
                if (nextRetry == null) {
                    nextRetry = retries.first;
                    retries.first = this;
                }
            }
        }
        try {
            scheduler.workEnded();
            if (nextRetry != null) {
                retries.wakeWorker();
            }
        } catch (VirtualMachineError e) {
            retries.cause = e;
        }
    }

    private boolean queueOrTake(Runnable task) {
        while (true) {
            Object seen = newest;
            Object next = seen == null ? this : new QueuedTask(task, seen instanceof QueuedTask older ? older : null);
            if (NEWEST.compareAndSet(this, seen, next)) {
                return seen == null;
            }
        }
    }

    private synchronized boolean takeSuspended() {
        if (!suspended) {
            return false;
        }
        suspended = false;
        return true;
    }

    /** Returns the waiting tasks, oldest first. */
    private @Nullable QueuedTask takeQueued() {
        QueuedTask oldest = null;
        for (QueuedTask queued = NEWEST.getAndSet(this, this) instanceof QueuedTask taken ? taken : null;
                queued != null; ) {
            QueuedTask older = queued.next;
            queued.next = oldest;
            oldest = queued;
            queued = older;
        }
        return oldest;
    }

    private static final class QueuedTask {
        final Runnable task;

        @Nullable
        QueuedTask next;

        QueuedTask(Runnable task, @Nullable QueuedTask next) {
            this.task = task;
            this.next = next;
        }
    }
}
