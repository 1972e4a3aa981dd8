package dev.holdfast.spring.internal.advice;

import dev.holdfast.Lease;
import dev.holdfast.spring.internal.lease.CallLeases;
import dev.holdfast.spring.internal.lease.Failures;
import dev.holdfast.spring.internal.lease.LeaseScope;
import dev.holdfast.spring.internal.lease.OnceRequest;
import dev.holdfast.spring.internal.lease.SharedLease;
import dev.holdfast.spring.internal.transaction.ReactiveTransaction;
import dev.holdfast.spring.internal.transaction.ReactiveTransactions;
import dev.holdfast.spring.internal.transaction.ThreadTransactions;
import dev.holdfast.util.Futures;
import java.lang.reflect.Method;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** One subscription to a locked {@code Mono} or {@code Flux}. The method is called once its locks are held. */
final class ReactiveCall {
    private static final boolean COROUTINES =
            ClassUtils.isPresent("kotlinx.coroutines.reactor.MonoKt", ReactiveCall.class.getClassLoader());

    private final LockedCall call;
    private final Body body;
    private final CallLeases leases;
    private final @Nullable LeaseScope outer;

    private ReactiveCall(LockedCall call, Body body, ContextView context) {
        this.call = call;
        this.body = body;
        this.leases = call.newLeases();
        this.outer = context.getOrDefault(LeaseScope.class, null);
    }

    /** The value is passed on only after the release, so that what follows does not wait for this call's lock. */
    static Mono<Object> mono(LockedCall call) {
        return flux(call).singleOrEmpty();
    }

    static Flux<Object> flux(LockedCall call) {
        return flux(call, LockedCall::proceed);
    }

    /** The resource exists before anything is asked for, so a cancellation finds it at whatever stage. */
    static Flux<Object> flux(LockedCall call, Body body) {
        return Flux.usingWhen(
                Mono.deferContextual(context -> Mono.just(new ReactiveCall(call, body, context))),
                ReactiveCall::run,
                done -> Mono.empty(),
                ReactiveCall::releaseAfter,
                cancelled -> Mono.fromRunnable(cancelled.leases::cancel));
    }

    /**
     * Advice for the inside of every reactive transactional method. It notes the transaction while that is not yet
     * suspended, and makes it depend on the locked calls around it.
     */
    static @Nullable Object insideTransaction(MethodInvocation invocation, boolean locked) throws Throwable {
        if (isCoroutine(invocation.getMethod())) {
            return CoroutineCall.insideTransaction(invocation, locked);
        }
        Object result =
                locked && !ReactiveTransactions.isInBlockingTransaction() ? deferred(invocation) : invocation.proceed();
        return guarded(invocation.getMethod(), result);
    }

    /** Makes the subscriber's transaction depend on the locked calls around it. */
    static Mono<Object> guard(Method method) {
        return ReactiveTransactions.join()
                .flatMap(transaction -> Mono.deferContextual(view -> {
                    LeaseScope scope = view.getOrDefault(LeaseScope.class, null);
                    transaction.dependOn(LeaseScope.holdsOf(scope));
                    OnceRequest.runsIn(scope, method, transaction.outcome());
                    return Mono.empty();
                }));
    }

    static @Nullable Object guarded(Method method, @Nullable Object result) {
        if (result instanceof Mono<?> mono) {
            return guard(method).then(mono);
        }
        return result instanceof Publisher<?> publisher ? Flux.concat(guard(method), publisher) : result;
    }

    /** The advice returns a {@code Mono} or a {@code Flux}, which fits no other type of publisher. */
    static boolean isReactive(Method method) {
        Class<?> type = method.getReturnType();
        return type == Mono.class || type == Flux.class || type == Publisher.class || isCoroutine(method);
    }

    private static boolean isCoroutine(Method method) {
        return COROUTINES
                && (KotlinDetector.isSuspendingFunction(method)
                        || method.getReturnType().getName().equals("kotlinx.coroutines.flow.Flow"));
    }

    /** A reactive manager calls the method after the lock's advice has returned. By then only the context has the scope. */
    private static Publisher<Object> deferred(MethodInvocation invocation) {
        Flux<Object> work = Flux.deferContextual(
                view -> callIn(view.get(LeaseScope.class), invocation, LockedCall::proceed, ReactiveTransaction.NONE));
        return invocation.getMethod().getReturnType() == Mono.class ? work.singleOrEmpty() : work;
    }

    /** Calls the method in its scope. What it throws becomes the error of the result. */
    static Flux<Object> callIn(
            LeaseScope scope, MethodInvocation invocation, Body body, ReactiveTransaction transaction) {
        // A cancellation must not free the locks under the method's own code.
        List<SharedLease> holds =
                scope.own().stream().filter(SharedLease::retain).toList();
        try {
            if (holds.isEmpty() || holds.size() < scope.own().size()) {
                return Flux.empty();
            }
            transaction.dependOn(holds);
            return body.call(scope, invocation) instanceof Publisher<?> work
                    ? Flux.from(work)
                    : Flux.error(new IllegalStateException(
                            invocation.getMethod().getName() + " returned null. Return an empty Mono or Flux."));
        } catch (Throwable e) {
            return Flux.error(e);
        } finally {
            var unused = Failures.logged(SharedLease.releaseAll(holds));
        }
    }

    private Flux<Object> run() {
        Mono<ReactiveTransaction> transaction =
                ThreadTransactions.SUPPORTED ? ReactiveTransactions.join() : Mono.empty();
        return transaction
                .defaultIfEmpty(ReactiveTransaction.NONE)
                .flatMapMany(joined -> take(joined).flatMapMany(taken -> taken ? work(joined) : Flux.empty()))
                .concatWith(Mono.fromFuture(() -> leases.release(null, false), true));
    }

    private Mono<Boolean> take(ReactiveTransaction transaction) {
        leases.ask(call.requests(), outer, transaction.holds(), transaction.outcome());
        return Mono.create(sink -> {
            var unused = leases.takeAsync().whenComplete((nothing, failure) -> {
                Throwable error = failure == null ? null : leases.unlessSkipped(Futures.unwrap(failure));
                if (error == null) {
                    sink.success(failure == null);
                } else if (!leases.isReleased()) {
                    sink.error(error);
                }
            });
        });
    }

    private Flux<Object> work(ReactiveTransaction transaction) {
        LeaseScope scope = LeaseScope.inside(outer, leases.holds());
        return callIn(scope, call.invocation(), body, transaction)
                .doOnNext(element -> scope.own().forEach(SharedLease::check))
                .contextWrite(context -> context.put(LeaseScope.class, scope).put(Lease.class, scope.lease()));
    }

    private Mono<?> releaseAfter(Throwable failure) {
        return Mono.fromFuture(() -> leases.release(failure, false).exceptionally(same -> null), true);
    }

    /** Calls the method, and gives its work as a publisher. */
    interface Body {
        @Nullable
        Object call(LeaseScope scope, MethodInvocation invocation) throws Throwable;
    }
}
