package dev.holdfast.spring;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Ties holds to the transactions in Reactor's context. One {@link TransactionContext} serves a transaction and those
 * that it suspends, and this object is one of its resources. It keeps every hold until the last transaction that it
 * knows of has ended.
 */
final class ReactiveTransactions {
    private final TransactionContext context;
    private final Set<Hold> kept = new LinkedHashSet<>();
    private final List<Member> open = new ArrayList<>();

    private ReactiveTransactions(TransactionContext context) {
        this.context = context;
    }

    /** Gives the subscriber's transaction, if it has a transaction context. */
    static Mono<ReactiveTransaction> join() {
        return Mono.deferContextual(
                view -> Mono.justOrEmpty(view.<TransactionContext>getOrEmpty(TransactionContext.class))
                        .map(context -> of(context).current()));
    }

    /**
     * Advice for the inside of every reactive transactional method. It notes the transaction while that is not yet
     * suspended, and makes it depend on the locked calls around it.
     */
    static @Nullable Object insideTransaction(MethodInvocation invocation, boolean locked) throws Throwable {
        Object result = locked && !isInBlockingTransaction() ? deferred(invocation) : invocation.proceed();
        Mono<Object> guard = join().flatMap(transaction -> Mono.deferContextual(view -> {
            transaction.dependOn(Scope.holdsOf(view.getOrDefault(Scope.class, null)));
            return Mono.empty();
        }));
        if (result instanceof Mono<?> mono) {
            return guard.then(mono);
        }
        return result instanceof Publisher<?> publisher ? Flux.concat(guard, publisher) : result;
    }

    /** The advice returns a {@code Mono} or a {@code Flux}, which fits no other type of publisher. */
    static boolean isReactive(Method method) {
        Class<?> type = method.getReturnType();
        return type == Mono.class || type == Flux.class || type == Publisher.class;
    }

    /** A blocking manager's transaction ends when the method returns, so the call cannot be put off. */
    private static boolean isInBlockingTransaction() {
        return ThreadTransactions.watch() || TransactionSynchronizationManager.isSynchronizationActive();
    }

    /** A reactive manager calls the method after the lock's advice has returned. By then only the context has the scope. */
    private static Publisher<Object> deferred(MethodInvocation invocation) {
        Flux<Object> work = Flux.deferContextual(view -> callIn(view.get(Scope.class), invocation));
        return invocation.getMethod().getReturnType() == Mono.class ? work.singleOrEmpty() : work;
    }

    private static Flux<Object> callIn(Scope scope, MethodInvocation invocation) {
        // A cancellation must not free the locks under the method's own code.
        List<Hold> holds = scope.own().stream().filter(Hold::retain).toList();
        try {
            return holds.size() < scope.own().size() ? Flux.empty() : ReactiveCall.publisherOf(scope, invocation);
        } finally {
            var unused = Failures.logged(Hold.releaseAll(holds));
        }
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

    private synchronized List<Hold> ended(Member member) {
        open.remove(member);
        if (!open.isEmpty()) {
            return List.of();
        }
        List<Hold> holds = List.copyOf(kept);
        kept.clear();
        return holds;
    }

    /** One transaction, or a stretch in which all are suspended. */
    private final class Member implements ReactiveTransaction, TransactionSynchronization {
        private final Set<Hold> needed = new LinkedHashSet<>();

        @Override
        public Collection<Hold> holds() {
            synchronized (ReactiveTransactions.this) {
                return new ArrayList<>(kept);
            }
        }

        @Override
        public void dependOn(List<Hold> holds) {
            synchronized (ReactiveTransactions.this) {
                for (Hold hold : holds) {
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
                    needed.forEach(Hold::check);
                }
            });
        }

        @Override
        public Mono<Void> afterCompletion(int status) {
            return Mono.fromFuture(() -> Failures.logged(Hold.releaseAll(ended(this))), true);
        }
    }
}
