package dev.holdfast.spring.internal.transaction;

import dev.holdfast.spring.internal.lease.SharedLease;
import dev.holdfast.spring.internal.lease.TransactionOutcome;
import java.util.Collection;
import java.util.List;

/** What a subscription needs of the transaction around it, in terms that load without Spring's transactions. */
public interface ReactiveTransaction {
    ReactiveTransaction NONE = new ReactiveTransaction() {
        @Override
        public Collection<SharedLease> holds() {
            return List.of();
        }

        @Override
        public List<TransactionOutcome> outcome() {
            return List.of();
        }

        @Override
        public void dependOn(List<SharedLease> holds) {}
    };

    /** Returns what earlier calls have left with the transaction, or with those that it has suspended. */
    Collection<SharedLease> holds();

    /** Returns what becomes of it, as a list of one or none. */
    List<TransactionOutcome> outcome();

    /** Keeps these holds until the transaction has ended, and does not let it commit without them. */
    void dependOn(List<SharedLease> holds);
}
