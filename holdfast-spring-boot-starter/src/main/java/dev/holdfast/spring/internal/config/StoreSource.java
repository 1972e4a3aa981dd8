package dev.holdfast.spring.internal.config;

/**
 * One place in the application that names a store.
 *
 * @param name the place, in words for the log
 * @param uri the store, perhaps with credentials
 * @param knowsPrefix false for the application's own Redis, which says nothing of Holdfast's keys
 */
public record StoreSource(String name, String uri, boolean knowsPrefix) {

    /** The URI may hold a password. */
    @Override
    public String toString() {
        return name;
    }
}
