package dev.holdfast.spring.internal.fence;

import dev.holdfast.LockMode;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.spring.internal.lease.LeaseScope;
import dev.holdfast.spring.internal.lease.SharedLease;
import dev.holdfast.spring.internal.transaction.ThreadTransactions;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The leases that a thread works under: those of its annotated calls, and those that its own code has taken. */
public final class ThreadLeases {
    private static final Logger log = LoggerFactory.getLogger("dev.holdfast.jdbc.Fence");

    /** A lost lease that is never released refuses the thread's transactions for this long, and not for ever. */
    private static final Duration REFUSING = Duration.ofMinutes(1);

    private static final int MOST_WARNINGS = 100;
    private static final Set<String> SEMAPHORES_NAMED = ConcurrentHashMap.newKeySet();
    private static final ThreadLocal<ThreadLeases> CURRENT = ThreadLocal.withInitial(ThreadLeases::new);

    private final List<Taken> taken = new ArrayList<>();
    private int sweepAt;
    private boolean inAnnotation;

    private ThreadLeases() {}

    /** Takes an annotation's leases. Its scope says where they count, which need not be on this thread. */
    public static void takeForAnnotation(Taking taking) throws InterruptedException {
        ThreadLeases mine = CURRENT.get();
        mine.inAnnotation = true;
        try {
            taking.run();
        } finally {
            mine.inAnnotation = false;
        }
    }

    /** Notes a lease that a blocking call has taken, and tells whether that was in the application's code. */
    static boolean add(List<LeasePart> parts, BooleanSupplier abandoned) {
        ThreadLeases mine = CURRENT.get();
        if (mine.inAnnotation) {
            return false;
        }
        if (mine.taken.size() >= mine.sweepAt) {
            mine.taken.removeIf(Taken::isOver);
            mine.sweepAt = 2 * mine.taken.size();
        }
        parts.forEach(part -> mine.taken.add(new Taken(part, abandoned)));
        return true;
    }

    /** Returns the leases that a transaction is under if it begins now. */
    static List<LeasePart> all() {
        return fenceable(ofThread());
    }

    /** Returns those that the thread's own code has taken. */
    static List<LeasePart> inCode() {
        return fenceable(taken());
    }

    /** Notes that the thread has been told that a transaction may not begin. */
    static void refused() {
        for (Taken one : CURRENT.get().taken) {
            if (one.refusedAt == null && !one.part.isValid()) {
                one.refusedAt = one.part.age();
            }
        }
    }

    static Stream<LeasePart> partsOf(Collection<SharedLease> holds) {
        return holds.stream().flatMap(hold -> LeasePart.of(hold.lease()).stream());
    }

    /** Leaves out permits, and a read whose name the thread also holds exclusively, which would shut out that write. */
    static List<LeasePart> fenceable(Stream<LeasePart> parts) {
        List<LeasePart> all = parts.distinct().filter(ThreadLeases::isNoPermit).toList();
        return all.stream()
                .filter(part -> part.mode() == LockMode.EXCLUSIVE
                        || Stream.concat(all.stream(), ofThread()).noneMatch(other -> covers(other, part)))
                .toList();
    }

    private static Stream<LeasePart> ofThread() {
        LeaseScope scope = LeaseScope.current();
        Stream<LeasePart> shown = LeaseScope.shownIn(scope).stream().flatMap(lease -> LeasePart.of(lease).stream());
        return Stream.of(partsOf(LeaseScope.holdsOf(scope)), partsOf(ThreadTransactions.kept()), shown, taken())
                .flatMap(parts -> parts);
    }

    private static Stream<LeasePart> taken() {
        List<Taken> mine = CURRENT.get().taken;
        mine.removeIf(Taken::isOver);
        return mine.stream().map(one -> one.part);
    }

    private static boolean covers(LeasePart write, LeasePart read) {
        return write.mode() == LockMode.EXCLUSIVE
                && write.name().equals(read.name())
                && write.storeAddress().equals(read.storeAddress());
    }

    private static boolean isNoPermit(LeasePart part) {
        boolean permit = part.mode() == LockMode.PERMITS;
        if (permit && SEMAPHORES_NAMED.size() < MOST_WARNINGS && SEMAPHORES_NAMED.add(part.name())) {
            log.warn(
                    "Transactions run under semaphore {}, which cannot fence them: several holders are valid at once.",
                    Text.quote(part.name()));
        }
        return !permit;
    }

    /** A wait for leases. */
    public interface Taking {
        void run() throws InterruptedException;
    }

    private static final class Taken {
        final LeasePart part;
        final BooleanSupplier abandoned;

        @Nullable
        Duration refusedAt;

        Taken(LeasePart part, BooleanSupplier abandoned) {
            this.part = part;
            this.abandoned = abandoned;
        }

        /** A fixed lease is often left to run out, so it refuses only one transaction. */
        boolean isOver() {
            return abandoned.getAsBoolean()
                    || (refusedAt != null
                            && (part.isFixed() || part.age().minus(refusedAt).compareTo(REFUSING) > 0));
        }
    }
}
