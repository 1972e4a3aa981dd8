package dev.holdfast.contract.support;

import dev.holdfast.spi.Store;
import java.util.List;
import java.util.Set;

/** What the contract needs of a running store, beyond the public API. */
public interface StoreFixture {

    /** Returns the URI that clients connect to. */
    String uri();

    /**
     * Tells whether grants last as long as their client's session, and have no expiry of their own. Then a holder
     * counts on no more than the client's lease time at once, and others cannot see how much is left.
     */
    default boolean keepsBySession() {
        return false;
    }

    /**
     * Returns those of {@code InspectableStore}, {@code RevocableStore}, {@code MarkStore}, {@code NoticeStore} and
     * {@code DelayedReleaseStore} that the store does not implement. The tests that need one are skipped. One test fails if this is wrong.
     */
    default Set<Class<? extends Store>> missingCapabilities() {
        return Set.of();
    }

    /** Counts the live places in a name's queue. The suite asks only if the store is no {@code InspectableStore}. */
    default long queueLength(String name) {
        throw new AssertionError("The store does not implement InspectableStore, so the suite cannot see its queues."
                + " Override queueLength in the StoreFixture.");
    }

    /** Tells whether a thread is one that a client's store starts, and must therefore end when it is closed. */
    default boolean isStoreThread(String threadName) {
        return false;
    }

    /** Removes every grant of a name without telling its holders, as an eviction does. The queue stays. */
    void delete(String name);

    /**
     * Describes what the store keeps for particular names, such as grants and places in queues.
     * It must be empty once every lock is released, so leave out what is meant to stay, such as a counter of tokens.
     */
    List<String> lockResidue();

    /**
     * Describes what the store keeps for particular clients, such as connections and subscriptions. It must be empty
     * once every client is closed.
     */
    List<String> clientResidue();
}
