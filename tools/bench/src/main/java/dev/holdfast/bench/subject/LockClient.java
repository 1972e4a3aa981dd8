package dev.holdfast.bench.subject;

/** One instance of a library, with connections and threads of its own, as one process of an application has. */
public interface LockClient extends AutoCloseable {
    NamedLock getLock(String name);

    @Override
    void close();
}
