package dev.holdfast.spring.internal.advice;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.spring.internal.lease.Failures;
import dev.holdfast.spring.internal.lease.LeaseScope;
import dev.holdfast.spring.internal.lease.SharedLease;
import dev.holdfast.spring.internal.plan.ReturnKind;
import dev.holdfast.spring.internal.transaction.ReactiveTransaction;
import dev.holdfast.spring.internal.transaction.ReactiveTransactions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import kotlin.ResultKt;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.ContinuationInterceptor;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import kotlinx.coroutines.CoroutineDispatcher;
import kotlinx.coroutines.Dispatchers;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.channels.BufferOverflow;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.flow.FlowKt;
import kotlinx.coroutines.reactive.ReactiveFlowKt;
import kotlinx.coroutines.reactor.MonoKt;
import kotlinx.coroutines.reactor.ReactorFlowKt;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.KotlinDetector;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.ContextView;

/**
 * One run of a locked Kotlin function: a suspending one, or one that returns a {@code Flow}. Spring's advice sees coroutines
 * as publishers, so this is the body of a {@link ReactiveCall}. It adds what a coroutine needs beyond that: a loss cancels
 * it, and a cancellation keeps the locks until it has stopped.
 */
final class CoroutineCall {
    /** Stands for a flow's null, which Reactor cannot carry. */
    private static final Object NULL = new Object();

    /** One listener for each hold, because a lease keeps its listeners, and a loop may re-enter it without end. */
    private static final Map<SharedLease, Mono<LeaseLoss>> LOSSES = Collections.synchronizedMap(new WeakHashMap<>());

    private final CoroutineLease lease;
    private final CoroutineContext context;

    private CoroutineCall(LeaseScope scope, CoroutineContext caller) {
        lease = new CoroutineLease(scope, caller);
        // Unconfined, the function would run on the client's callback thread, and could start after its cancellation.
        CoroutineContext own = caller.minusKey(Job.Key).plus(lease);
        context = isConfined(caller) ? own : own.plus(Dispatchers.getIO());
    }

    /** Returns what the advice returns: a flow, or for a suspending function the publisher that the proxy awaits. */
    static Object start(LockedCall call) {
        if (!isSuspending(call.invocation())) {
            Flow<Object> flow = (collector, continuation) ->
                    flowOf(locked(call, continuation.getContext())).collect(collector, continuation);
            return flow;
        }
        Object[] arguments = call.invocation().getArguments();
        Flux<Object> work = locked(call, ((Continuation<?>) arguments[arguments.length - 1]).getContext());
        return call.plan().returnKind() == ReturnKind.FLOW
                ? work
                : work.singleOrEmpty()
                        .switchIfEmpty(Mono.justOrEmpty(call.plan().nothing()));
    }

    /** Does for a coroutine what {@link ReactiveCall#insideTransaction} does for a publisher. */
    static @Nullable Object insideTransaction(MethodInvocation invocation, boolean locked) throws Throwable {
        boolean blocking = ReactiveTransactions.isInBlockingTransaction();
        if (isSuspending(invocation)) {
            if (locked && blocking) {
                throw new ConfigurationException(
                        "The suspending function "
                                + invocation.getMethod().getName()
                                + " is @Transactional with a blocking transaction manager, which would commit before the function"
                                + " starts. Move the transaction to a function that does not suspend, or use a reactive manager.");
            }
            return ReactiveCall.guarded(invocation.getMethod(), invocation.proceed());
        }
        if (locked && !blocking) {
            // The transaction's advice collects in a context of its own, so ours comes through Reactor's.
            return ReactiveFlowKt.asFlow(ReactiveCall.guard(invocation.getMethod())
                    .thenMany(Flux.deferContextual(view -> {
                        CoroutineCall call = view.get(CoroutineCall.class);
                        return ReactiveCall.callIn(
                                call.lease.scope, invocation, bodyIn(call.context), ReactiveTransaction.NONE);
                    })));
        }
        return invocation.proceed() instanceof Flow<?> flow
                ? FlowKt.onStart(
                        flow,
                        (collector, next) ->
                                MonoKt.awaitSingleOrNull(ReactiveCall.guard(invocation.getMethod()), anyResult(next)))
                : null;
    }

    private static Flux<Object> locked(LockedCall call, CoroutineContext caller) {
        CoroutineLease carried = caller.get(CoroutineLease.KEY);
        LeaseScope outer = carried != null ? carried.scope : aroundRunBlocking(caller);
        return ReactiveCall.flux(call, bodyIn(caller))
                .contextWrite(view -> outer == null ? view : view.put(LeaseScope.class, merged(outer, view)));
    }

    /**
     * Returns the thread's leases, which fence the call but cannot be re-entered by it, since it might outlast them. An
     * unconfined caller gets none: it runs on the thread of whoever resumed it, whose leases are not its own.
     */
    private static @Nullable LeaseScope aroundRunBlocking(CoroutineContext caller) {
        LeaseScope scope = LeaseScope.current();
        if (scope == null || !isConfined(caller)) {
            return null;
        }
        List<SharedLease> ofThread =
                scope.all().stream().filter(SharedLease::isOwnedByThread).toList();
        Stream<Lease> others =
                scope.all().stream().filter(hold -> !hold.isOwnedByThread()).map(SharedLease::lease);
        return new LeaseScope(
                List.of(),
                ofThread,
                Stream.concat(scope.shown().stream(), others).toList(),
                scope.lease());
    }

    /** Only a dispatcher puts a {@link CoroutineLease} back on the thread after a suspension. No other interceptor does. */
    private static boolean isConfined(CoroutineContext caller) {
        return caller.get(ContinuationInterceptor.Key) instanceof CoroutineDispatcher dispatcher
                && !dispatcher.equals(Dispatchers.getUnconfined());
    }

    private static ReactiveCall.Body bodyIn(CoroutineContext caller) {
        return (scope, invocation) -> new CoroutineCall(scope, caller).run(invocation);
    }

    /** A block of {@code withLease} is known only to the coroutine, and a locked {@code Mono} only to Reactor. */
    private static LeaseScope merged(LeaseScope ofCoroutine, ContextView view) {
        List<SharedLease> all = Stream.concat(
                        ofCoroutine.all().stream(),
                        LeaseScope.holdsOf(view.getOrDefault(LeaseScope.class, null)).stream())
                .distinct()
                .toList();
        return new LeaseScope(ofCoroutine.own(), all, ofCoroutine.shown(), ofCoroutine.lease());
    }

    private Flux<Object> run(MethodInvocation invocation) throws Throwable {
        Publisher<?> work = isSuspending(invocation) ? callSuspending(invocation) : callFlow(invocation);
        return Flux.usingWhen(
                Mono.fromSupplier(() ->
                        lease.scope.own().stream().filter(SharedLease::retain).toList()),
                holds -> holds.size() < lease.scope.own().size() ? cancel(List.of()) : untilLost(work),
                this::letGo,
                (holds, failure) -> letGo(holds),
                this::cancel);
    }

    private Mono<Void> cancel(List<SharedLease> holds) {
        lease.cancel(new CancellationException("The call was cancelled"));
        return letGo(holds);
    }

    private Publisher<?> callSuspending(MethodInvocation invocation) throws Throwable {
        Resumption resumption = new Resumption(context, new CompletableFuture<>());
        Object[] arguments = invocation.getArguments().clone();
        arguments[arguments.length - 1] = resumption;
        Object result = LockedCall.proceed(lease.scope, ((ProxyMethodInvocation) invocation).invocableClone(arguments));
        // Spring gives a publisher, but the application's own advice may give a value, now or later.
        Mono<?> returned = IntrinsicsKt.getCOROUTINE_SUSPENDED().equals(result)
                ? Mono.fromFuture(resumption.result, true)
                : Mono.justOrEmpty(result);
        return returned.flatMapMany(value -> value instanceof Publisher<?> work ? work : Mono.just(value));
    }

    private Publisher<?> callFlow(MethodInvocation invocation) throws Throwable {
        if (!(LockedCall.proceed(lease.scope, invocation) instanceof Flow<?> flow)) {
            throw new IllegalStateException(invocation.getMethod().getName() + " returned null. Return an empty Flow.");
        }
        return ReactorFlowKt.asFlux(map(flow, value -> Objects.requireNonNullElse(value, NULL)), context);
    }

    private Flux<Object> untilLost(Publisher<?> work) {
        Lease own = lease.scope.lease();
        Flux<LeaseLoss> losses = Flux.fromIterable(lease.scope.own()).flatMap(CoroutineCall::lossOf, Integer.MAX_VALUE);
        return Flux.<Object>from(work)
                .onErrorComplete(failure -> failure instanceof CancellationException && !own.isValid())
                .takeUntilOther(losses.doOnNext(this::cancelFor))
                .concatWith(Mono.fromRunnable(own::checkValid))
                .contextWrite(view -> view.put(CoroutineCall.class, this));
    }

    private static Mono<LeaseLoss> lossOf(SharedLease hold) {
        return LOSSES.computeIfAbsent(hold, key -> {
            Sinks.One<LeaseLoss> loss = Sinks.one();
            hold.lease().onLost(loss::tryEmitValue);
            return loss.asMono();
        });
    }

    private void cancelFor(LeaseLoss loss) {
        CancellationException cancellation = new CancellationException(loss.toString());
        cancellation.initCause(new LeaseLostException(loss));
        lease.cancel(cancellation);
    }

    private Mono<Void> letGo(List<SharedLease> holds) {
        return Mono.fromFuture(
                () -> lease.cancelledWorkEnded().thenCompose(ended -> Failures.logged(SharedLease.releaseAll(holds))),
                true);
    }

    /** With no buffer, so that the locks are still held while the collector has the last element. */
    private static Flow<Object> flowOf(Flux<Object> work) {
        Flow<Object> unbuffered = FlowKt.buffer(ReactiveFlowKt.asFlow(work), 0, BufferOverflow.SUSPEND);
        return map(unbuffered, value -> NULL.equals(value) ? null : value);
    }

    private static Flow<Object> map(Flow<?> flow, Function<@Nullable Object, @Nullable Object> change) {
        return (collector, done) -> flow.collect((value, next) -> collector.emit(change.apply(value), next), done);
    }

    @SuppressWarnings("unchecked") // The caller of a suspending function that returns Unit does not read the result.
    private static Continuation<Object> anyResult(Continuation<?> continuation) {
        return (Continuation<Object>) continuation;
    }

    private static boolean isSuspending(MethodInvocation invocation) {
        return KotlinDetector.isSuspendingFunction(invocation.getMethod());
    }

    /** Takes the place of the caller's continuation, from which Spring reads the context for the function. */
    private record Resumption(CoroutineContext context, CompletableFuture<Object> result)
            implements Continuation<Object> {
        @Override
        public CoroutineContext getContext() {
            return context;
        }

        @Override
        public void resumeWith(Object valueOrFailure) {
            try {
                ResultKt.throwOnFailure(valueOrFailure);
                result.complete(valueOrFailure);
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            }
        }
    }
}
