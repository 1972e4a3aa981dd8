package dev.holdfast.spring.internal.transaction;

import dev.holdfast.spring.internal.lease.TransactionOutcome;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The transactions and savepoints of a thread, as far as they would undo work that is done now by rolling back. */
final class EnclosingTransactions {
    private final Deque<Frame> innermostFirst = new ArrayDeque<>(2);

    void begun(Object transaction, Object manager, boolean savepoint) {
        innermostFirst.push(new Frame(transaction, manager, savepoint));
    }

    /** Spring calls the application back after the commit or the rollback, and that work is not part of it. */
    void ending(Object transaction) {
        find(transaction).ifPresent(frame -> frame.ending = true);
    }

    void ended(Object transaction, boolean committed) {
        find(transaction).ifPresent(frame -> {
            innermostFirst.remove(frame);
            frame.outcome.ended(committed);
        });
    }

    /**
     * Returns those of one manager, or of all if that has none here, as when its bean is a proxy. A transaction suspends
     * the earlier ones of its manager.
     */
    List<TransactionOutcome> of(@Nullable Object manager) {
        boolean known = innermostFirst.stream().anyMatch(frame -> frame.manager.equals(manager));
        Set<Object> suspended = new HashSet<>(2);
        List<TransactionOutcome> outcomes = new ArrayList<>(2);
        for (Frame frame : innermostFirst) {
            boolean active = frame.savepoint ? !suspended.contains(frame.manager) : suspended.add(frame.manager);
            if (active && !frame.ending && (!known || frame.manager.equals(manager))) {
                outcomes.add(frame.outcome);
            }
        }
        return outcomes;
    }

    @SuppressWarnings("ReferenceEquality")
    private Optional<Frame> find(Object transaction) {
        return innermostFirst.stream()
                .filter(frame -> frame.transaction == transaction)
                .findFirst();
    }

    private static final class Frame {
        final Object transaction;
        final Object manager;
        final boolean savepoint;
        final TransactionOutcome outcome = new TransactionOutcome();
        boolean ending;

        Frame(Object transaction, Object manager, boolean savepoint) {
            this.transaction = transaction;
            this.manager = manager;
            this.savepoint = savepoint;
        }
    }
}
