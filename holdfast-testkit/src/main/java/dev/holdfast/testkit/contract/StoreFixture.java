package dev.holdfast.testkit.contract;

import java.util.List;

/** What the contract needs of a running store, beyond the public API. */
public interface StoreFixture {

    /** Returns the URI that clients connect to. */
    String uri();

    /** Removes a held lock without telling its holder, as an eviction does. */
    void delete(String name);

    /** Describes what the store keeps for particular names, such as grants and places in queues. */
    List<String> lockResidue();

    /** Describes what the store keeps for particular clients, such as connections and subscriptions. */
    List<String> clientResidue();
}
