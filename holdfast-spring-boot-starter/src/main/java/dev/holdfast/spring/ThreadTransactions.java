package dev.holdfast.spring;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.util.ClassUtils;

/** The transactions that are open on a thread, suspended ones too, and the holds that must outlast them. */
final class ThreadTransactions {
    static final boolean SUPPORTED = ClassUtils.isPresent(
            "org.springframework.transaction.PlatformTransactionManager", ThreadTransactions.class.getClassLoader());

    private static final ThreadLocal<ThreadTransactions> CURRENT = new ThreadLocal<>();

    /** For each transaction, the holds of the calls that it has overlapped. */
    private final IdentityHashMap<Object, Set<Hold>> open = new IdentityHashMap<>(2);
    /** By lease id, so that a loop of calls on one lock keeps one hold. */
    private final Map<String, Hold> kept = new LinkedHashMap<>();

    private ThreadTransactions() {}

    /** Makes sure that this thread's transaction is watched, and tells whether there is one. */
    static boolean watch() {
        if (CURRENT.get() == null && SUPPORTED) {
            TransactionWatcher.adoptUnseen();
        }
        return CURRENT.get() != null;
    }

    /** Returns what a call on this thread may re-enter: the holds of the calls around it, and of its transactions. */
    static List<Hold> reentrant() {
        List<Hold> holds = new ArrayList<>(Scope.holdsOf(Scope.current()));
        ThreadTransactions transactions = CURRENT.get();
        if (transactions != null) {
            transactions.kept.values().stream()
                    .filter(hold -> !hold.isOwnedByThread())
                    .forEach(holds::add);
        }
        return holds;
    }

    /** Keeps these holds until the outermost transaction has ended, and lets no open one commit without them. */
    static void dependOn(List<Hold> holds) {
        ThreadTransactions transactions = CURRENT.get();
        if (transactions == null) {
            return;
        }
        for (Hold hold : holds) {
            Hold kept = transactions.kept.computeIfAbsent(hold.lease().id(), id -> hold.retain() ? hold : null);
            transactions.open.values().forEach(needed -> needed.add(kept == null ? hold : kept));
        }
    }

    static void begun(Object transaction) {
        ThreadTransactions transactions = CURRENT.get();
        if (transactions == null) {
            transactions = new ThreadTransactions();
            CURRENT.set(transactions);
        }
        transactions.open.put(transaction, new LinkedHashSet<>());
    }

    /** Throws if a lease on which the transaction depends was lost. */
    static void beforeCommit(Object transaction) {
        ThreadTransactions transactions = CURRENT.get();
        Set<Hold> needed = transactions == null ? null : transactions.open.get(transaction);
        if (needed != null) {
            needed.forEach(Hold::check);
            Scope.holdsOf(Scope.current()).forEach(Hold::check);
        }
    }

    static void ended(Object transaction) {
        ThreadTransactions transactions = CURRENT.get();
        if (transactions != null && transactions.open.remove(transaction) != null && transactions.open.isEmpty()) {
            CURRENT.remove();
            Failures.logged(Hold.releaseAllHere(transactions.kept.values())).join();
        }
    }
}
