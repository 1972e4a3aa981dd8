package dev.holdfast.bench.subject;

import java.util.Optional;
import java.util.function.Predicate;

/** A client that takes locks and keeps them. It returns the library's own handles, so that no wrapper is weighed. */
public interface HoldingClient<H> extends AutoCloseable {
    H take(String name);

    /** Returns the library's own test, without I/O, of whether this thread still holds a lock, if it has one. */
    Optional<Predicate<H>> validity();

    @Override
    void close();
}
