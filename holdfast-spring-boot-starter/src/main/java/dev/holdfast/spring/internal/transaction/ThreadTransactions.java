package dev.holdfast.spring.internal.transaction;

import dev.holdfast.spring.internal.lease.Failures;
import dev.holdfast.spring.internal.lease.LeaseScope;
import dev.holdfast.spring.internal.lease.SharedLease;
import dev.holdfast.spring.internal.lease.TransactionOutcome;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** The transactions that are open on a thread, suspended ones too, and the holds that must outlast them. */
public final class ThreadTransactions {
    public static final boolean SUPPORTED = ClassUtils.isPresent(
            "org.springframework.transaction.PlatformTransactionManager", ThreadTransactions.class.getClassLoader());

    private static final ThreadLocal<ThreadTransactions> CURRENT = new ThreadLocal<>();

    /** For each transaction, the holds of the calls that it has overlapped. */
    private final IdentityHashMap<Object, Set<SharedLease>> open = new IdentityHashMap<>(2);
    /** By lease id, so that a loop of calls on one lock keeps one hold. */
    private final Map<String, SharedLease> kept = new LinkedHashMap<>();

    private final EnclosingTransactions enclosing = new EnclosingTransactions();

    private ThreadTransactions() {}

    /** Makes sure that this thread's transaction is watched, and tells whether there is one. */
    public static boolean watch() {
        if (CURRENT.get() == null && SUPPORTED) {
            TransactionWatcher.adoptUnseen();
        }
        return CURRENT.get() != null;
    }

    /** Returns the holds that earlier calls have left with this thread's transactions. */
    public static Collection<SharedLease> kept() {
        ThreadTransactions transactions = CURRENT.get();
        return transactions == null ? List.of() : transactions.kept.values();
    }

    /** Returns the transactions and savepoints whose rollback would undo what this thread does now. */
    public static List<TransactionOutcome> enclosing() {
        return enclosing(null);
    }

    static List<TransactionOutcome> enclosing(@Nullable Object manager) {
        ThreadTransactions transactions = CURRENT.get();
        return transactions == null || TransactionWatcher.isSuspended()
                ? List.of()
                : transactions.enclosing.of(manager);
    }

    /** Keeps these holds until the outermost transaction has ended, and lets no open one commit without them. */
    public static void dependOn(List<SharedLease> holds) {
        ThreadTransactions transactions = CURRENT.get();
        if (transactions == null) {
            return;
        }
        for (SharedLease hold : holds) {
            SharedLease kept = transactions.kept.computeIfAbsent(hold.lease().id(), id -> hold.retain() ? hold : null);
            transactions.open.values().forEach(needed -> needed.add(kept == null ? hold : kept));
        }
    }

    static void begun(Object transaction, Object manager) {
        ThreadTransactions transactions = CURRENT.get();
        if (transactions == null) {
            transactions = new ThreadTransactions();
            CURRENT.set(transactions);
        }
        transactions.open.put(transaction, new LinkedHashSet<>());
        transactions.enclosing.begun(transaction, manager, false);
    }

    static void savepointSet(Object savepoint, Object manager) {
        ThreadTransactions transactions = CURRENT.get();
        if (transactions != null) {
            transactions.enclosing.begun(savepoint, manager, true);
        }
    }

    static void ending(Object transaction) {
        ThreadTransactions transactions = CURRENT.get();
        if (transactions != null) {
            transactions.enclosing.ending(transaction);
        }
    }

    /** Throws if a lease on which the transaction depends was lost. */
    static void beforeCommit(Object transaction) {
        ThreadTransactions transactions = CURRENT.get();
        Set<SharedLease> needed = transactions == null ? null : transactions.open.get(transaction);
        if (needed != null) {
            needed.forEach(SharedLease::check);
            LeaseScope.holdsOf(LeaseScope.current()).forEach(SharedLease::check);
        }
    }

    static void ended(Object transaction, boolean committed) {
        ThreadTransactions transactions = CURRENT.get();
        if (transactions == null) {
            return;
        }
        transactions.enclosing.ended(transaction, committed);
        if (transactions.open.remove(transaction) != null && transactions.open.isEmpty()) {
            CURRENT.remove();
            Failures.logged(SharedLease.releaseAll(transactions.kept.values(), true))
                    .join();
        }
    }
}
