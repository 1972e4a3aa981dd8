package dev.holdfast.spring.internal.lease;

import dev.holdfast.Lease;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An annotated call that has its leases. It travels with the thread, or in Reactor's context.
 *
 * @param own the holds of this call
 * @param all those, and the holds of the calls around it
 */
public record LeaseScope(List<SharedLease> own, List<SharedLease> all) {
    private static final ThreadLocal<LeaseScope> CURRENT = new ThreadLocal<>();

    public static LeaseScope inside(@Nullable LeaseScope outer, List<SharedLease> own) {
        return new LeaseScope(
                own, Stream.concat(own.stream(), holdsOf(outer).stream()).toList());
    }

    public static @Nullable LeaseScope current() {
        return CURRENT.get();
    }

    public static List<SharedLease> holdsOf(@Nullable LeaseScope scope) {
        return scope == null ? List.of() : scope.all;
    }

    public Lease lease() {
        return new JointLease(own.stream().map(SharedLease::lease).toList(), () -> {
            throw new IllegalMonitorStateException("The annotation releases this lease. Do not close it.");
        });
    }

    /** Makes this the thread's scope while the work runs. */
    public <T extends @Nullable Object, E extends Throwable> T run(Work<T, E> work) throws E {
        LeaseScope outer = CURRENT.get();
        CURRENT.set(this);
        try {
            return work.run();
        } finally {
            if (outer == null) {
                CURRENT.remove();
            } else {
                CURRENT.set(outer);
            }
        }
    }

    /** Code that may throw anything. */
    public interface Work<T extends @Nullable Object, E extends Throwable> {
        T run() throws E;
    }
}
