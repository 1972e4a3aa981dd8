package dev.holdfast.spring.internal.transaction;

import dev.holdfast.spring.internal.lease.LeaseScope;
import dev.holdfast.spring.internal.lease.SharedLease;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;

/** The transactions and savepoints of a thread, with the calls whose work each would undo by rolling back. */
final class EnclosingTransactions {
    private final Deque<Frame> innermostFirst = new ArrayDeque<>(2);

    void begun(Object transaction, Object manager, boolean savepoint) {
        innermostFirst.push(new Frame(transaction, manager, savepoint, new HashSet<>()));
    }

    /** A transaction suspends the earlier ones of its manager, and those have no part in the call. */
    void enclose(SharedLease call) {
        Set<Object> managers = new HashSet<>(2);
        for (Frame frame : innermostFirst) {
            if (frame.savepoint ? !managers.contains(frame.manager) : managers.add(frame.manager)) {
                frame.calls.add(call);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality")
    void ended(Object transaction, boolean committed) {
        for (Iterator<Frame> frames = innermostFirst.iterator(); frames.hasNext(); ) {
            Frame frame = frames.next();
            if (frame.transaction == transaction) {
                frames.remove();
                frame.calls.forEach(call -> call.transactionEnded(committed));
                LeaseScope.holdsOf(LeaseScope.current()).forEach(around -> around.transactionEnded(committed));
            }
        }
    }

    private record Frame(Object transaction, Object manager, boolean savepoint, Set<SharedLease> calls) {}
}
