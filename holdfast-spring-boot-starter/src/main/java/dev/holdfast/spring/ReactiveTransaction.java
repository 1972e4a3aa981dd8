package dev.holdfast.spring;

import java.util.Collection;
import java.util.List;

/** What a subscription needs of the transaction around it, in terms that load without Spring's transactions. */
interface ReactiveTransaction {
    ReactiveTransaction NONE = new ReactiveTransaction() {
        @Override
        public Collection<Hold> holds() {
            return List.of();
        }

        @Override
        public void dependOn(List<Hold> holds) {}
    };

    /** Returns what earlier calls have left with the transaction, or with those that it has suspended. */
    Collection<Hold> holds();

    /** Keeps these holds until the transaction has ended, and does not let it commit without them. */
    void dependOn(List<Hold> holds);
}
