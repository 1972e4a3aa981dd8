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
 * @param shown the leases that the application has put around it with {@code CurrentLease.runWith}
 * @param lease what the method sees of its own holds
 */
public record LeaseScope(List<SharedLease> own, List<SharedLease> all, List<Lease> shown, Lease lease) {
    private static final ThreadLocal<LeaseScope> CURRENT = new ThreadLocal<>();

    public static LeaseScope inside(@Nullable LeaseScope outer, List<SharedLease> own) {
        Lease lease =
                new MethodLease(own.stream().map(SharedLease::lease).toList(), name -> storedName(own, name), () -> {
                    throw new IllegalMonitorStateException("The annotation releases this lease. Do not close it.");
                });
        return new LeaseScope(
                own, Stream.concat(own.stream(), holdsOf(outer).stream()).toList(), shownIn(outer), lease);
    }

    /** Returns a scope that takes nothing, and only shows a lease. */
    public static LeaseScope showing(Lease lease) {
        List<Lease> shown =
                Stream.concat(Stream.of(lease), shownIn(current()).stream()).toList();
        return new LeaseScope(List.of(), holdsOf(current()), shown, lease);
    }

    public static @Nullable LeaseScope current() {
        return CURRENT.get();
    }

    public static List<SharedLease> holdsOf(@Nullable LeaseScope scope) {
        return scope == null ? List.of() : scope.all;
    }

    public static List<Lease> shownIn(@Nullable LeaseScope scope) {
        return scope == null ? List.of() : scope.shown;
    }

    /** Makes this the thread's scope while the work runs. */
    public <T extends @Nullable Object, E extends Throwable> T run(Work<T, E> work) throws E {
        LeaseScope outer = replace(this);
        try {
            return work.run();
        } finally {
            var unused = replace(outer);
        }
    }

    /** Sets the thread's scope, and returns the one that the caller must put back. */
    public static @Nullable LeaseScope replace(@Nullable LeaseScope scope) {
        LeaseScope before = CURRENT.get();
        if (scope == null) {
            CURRENT.remove();
        } else {
            CURRENT.set(scope);
        }
        return before;
    }

    /** A method asks for a token by the name in its annotation, whatever a customizer has made of that. */
    private static String storedName(List<SharedLease> own, String name) {
        return own.stream()
                .map(hold -> hold.request.lock())
                .filter(lock -> lock.declaredName().equals(name))
                .map(LeaseRequest.Lock::name)
                .findAny()
                .orElse(name);
    }

    /** Code that may throw anything. */
    public interface Work<T extends @Nullable Object, E extends Throwable> {
        T run() throws E;
    }
}
