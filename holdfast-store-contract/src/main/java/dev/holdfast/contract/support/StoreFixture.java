package dev.holdfast.contract.support;

import java.util.List;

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

    /** Removes a held lock without telling its holder, as an eviction does. */
    void delete(String name);

    /** Describes what the store keeps for particular names, such as grants and places in queues. */
    List<String> lockResidue();

    /** Describes what the store keeps for particular clients, such as connections and subscriptions. */
    List<String> clientResidue();
}
