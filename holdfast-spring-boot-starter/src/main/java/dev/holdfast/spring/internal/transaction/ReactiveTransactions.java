package dev.holdfast.spring.internal.transaction;

import dev.holdfast.spring.internal.lease.Failures;
import dev.holdfast.spring.internal.lease.SharedLease;
import dev.holdfast.spring.internal.lease.TransactionOutcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

/**
 * Ties holds to the transactions in Reactor's context. One {@link TransactionContext} serves a transaction and those
 * that it suspends, and this object is one of its resources. It keeps every hold until the last transaction that it
 * knows of has ended.
 */
public final class ReactiveTransactions {
    private final TransactionContext context;
    private final Set<SharedLease> kept = new LinkedHashSet<>();
    private final List<Member> open = new ArrayList<>();

    private ReactiveTransactions(TransactionContext context) {
        this.context = context;
    }

    /** Gives the subscriber's transaction, if it has a transaction context. */
    public static Mono<ReactiveTransaction> join() {
        return Mono.deferContextual(
                view -> Mono.justOrEmpty(view.<TransactionContext>getOrEmpty(TransactionContext.class))
                        .map(context -> of(context).current()));
    }

    /** A blocking manager's transaction ends when the method returns, so the call cannot be put off. */
    public static boolean isInBlockingTransaction() {
        return ThreadTransactions.watch() || TransactionSynchronizationManager.isSynchronizationActive();
    }

    private static ReactiveTransactions of(TransactionContext context) {
        synchronized (context) {
            return (ReactiveTransactions) context.getResources()
                    .computeIfAbsent(ReactiveTransactions.class, key -> new ReactiveTransactions(context));
        }
    }

    /** Registers at once, on the subscriber's thread: by the time of a grant, the transaction may have ended. */
    private synchronized Member current() {
        Set<TransactionSynchronization> synchronizations = context.getSynchronizations();
        if (synchronizations == null || !context.isActualTransactionActive()) {
            return new Member();
        }
        for (TransactionSynchronization synchronization : synchronizations) {
            if (synchronization instanceof Member member) {
                return member;
            }
        }
        Member member = new Member();
        synchronizations.add(member);
        open.add(member);
        return member;
    }

    private synchronized List<SharedLease> ended(Member member) {
        open.remove(member);
        if (!open.isEmpty()) {
            return List.of();
        }
        List<SharedLease> holds = List.copyOf(kept);
        kept.clear();
        return holds;
    }

    /** One transaction, or a stretch in which all are suspended. */
    private final class Member implements ReactiveTransaction, TransactionSynchronization {
        private final Set<SharedLease> needed = new LinkedHashSet<>();
        private final TransactionOutcome outcome = new TransactionOutcome();

        @Override
        public Collection<SharedLease> holds() {
            synchronized (ReactiveTransactions.this) {
                return new ArrayList<>(kept);
            }
        }

        @Override
        public List<TransactionOutcome> outcome() {
            return List.of(outcome);
        }

        @Override
        public void dependOn(List<SharedLease> holds) {
            synchronized (ReactiveTransactions.this) {
                for (SharedLease hold : holds) {
                    open.forEach(member -> member.needed.add(hold));
                    if (!open.isEmpty() && !hold.isOwnedByThread() && !kept.contains(hold) && hold.retain()) {
                        kept.add(hold);
                    }
                }
            }
        }

        @Override
        public Mono<Void> beforeCommit(boolean readOnly) {
            return Mono.fromRunnable(() -> {
                synchronized (ReactiveTransactions.this) {
                    needed.forEach(SharedLease::check);
                }
            });
        }

        @Override
        public Mono<Void> afterCompletion(int status) {
            outcome.ended(status == STATUS_COMMITTED);
            return Mono.fromFuture(() -> Failures.logged(SharedLease.releaseAll(ended(this))), true);
        }
    }
}
