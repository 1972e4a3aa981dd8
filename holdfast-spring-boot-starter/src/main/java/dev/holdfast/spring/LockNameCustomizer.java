package dev.holdfast.spring;

/**
 * A bean that changes the name of every {@link WithLock} lock, {@link RunOnce} job and {@link Idempotent} key, for
 * example to put the current tenant into it. Several are applied in their order. Locks that code takes from a client keep the names that it gives.
 */
@FunctionalInterface
public interface LockNameCustomizer {

    /**
     * Returns the name to lock. It is called for each lock of each call, on the thread that calls the method or subscribes
     * to its result. What it throws fails the call, and the method does not run.
     *
     * @param name the annotation's name, with its key parts
     */
    String customize(String name);
}
