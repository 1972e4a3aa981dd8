package dev.holdfast.spi;

import java.time.Duration;
import java.util.List;

/**
 * Opens stores of one kind. It is found through {@link java.util.ServiceLoader}, with the class loader of Holdfast itself.
 * Each client makes a new provider, so what clients share cannot be kept in an instance of it.
 */
public interface StoreProvider {

    /** Returns the URI schemes that this provider serves, in lower case. */
    List<String> schemes();

    /**
     * Connects, and blocks until the store has answered.
     *
     * @param clientId letters and digits; the id of each of the client's requests is this, a colon and a number
     * @param leaseTime the client's, for a store whose grants all last as long as one session
     * @param listener takes this client's wake-ups and other news, until the store is closed
     * @throws dev.holdfast.HoldfastException if the URI is wrong, or the store refuses or cannot be reached
     */
    Store open(StoreUri uri, String clientId, Duration leaseTime, Store.Listener listener);
}
