package dev.holdfast.spring;

import dev.holdfast.Lease;
import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** One subscription to a locked {@code Mono} or {@code Flux}. The method is called once its locks are held. */
final class ReactiveCall {
    private final Call call;
    private final Claim claim;
    private final @Nullable Scope outer;

    private ReactiveCall(Call call, ContextView context) {
        this.call = call;
        this.claim = new Claim(call.plan().waitFor());
        this.outer = context.getOrDefault(Scope.class, null);
    }

    /** The value is passed on only after the release, so that what follows does not wait for this call's lock. */
    static Mono<Object> mono(Call call) {
        return flux(call).singleOrEmpty();
    }

    /** The resource exists before anything is asked for, so a cancellation finds it at whatever stage. */
    static Flux<Object> flux(Call call) {
        return Flux.usingWhen(
                Mono.deferContextual(context -> Mono.just(new ReactiveCall(call, context))),
                ReactiveCall::run,
                done -> Mono.empty(),
                ReactiveCall::releaseAfter,
                cancelled -> Mono.fromFuture(() -> Failures.logged(cancelled.claim.release()), true));
    }

    /** Calls the method in its scope. What it throws becomes the error of the result. */
    static Flux<Object> publisherOf(Scope scope, MethodInvocation invocation) {
        try {
            return scope.run(invocation) instanceof Publisher<?> work
                    ? Flux.from(work)
                    : Flux.error(new IllegalStateException(
                            invocation.getMethod().getName() + " returned null. Return an empty Mono or Flux."));
        } catch (Throwable e) {
            return Flux.error(e);
        }
    }

    private Flux<Object> run() {
        Mono<ReactiveTransaction> transaction =
                ThreadTransactions.SUPPORTED ? ReactiveTransactions.join() : Mono.empty();
        return transaction
                .defaultIfEmpty(ReactiveTransaction.NONE)
                .flatMapMany(joined -> take(joined).flatMapMany(taken -> taken ? work(joined) : Flux.empty()))
                .concatWith(Mono.fromFuture(claim::release, true));
    }

    private Mono<Boolean> take(ReactiveTransaction transaction) {
        List<Hold> held = new ArrayList<>(Scope.holdsOf(outer));
        held.addAll(transaction.holds());
        claim.want(call.wants(), held);
        return Mono.create(sink -> {
            var unused = claim.takeAsync().whenComplete((nothing, failure) -> {
                if (failure == null || call.plan().skipsOn(failure)) {
                    sink.success(failure == null);
                } else if (!claim.isReleased()) {
                    sink.error(failure);
                }
            });
        });
    }

    private Flux<Object> work(ReactiveTransaction transaction) {
        // A cancellation must not free the locks under the method's own code.
        List<Hold> holds = claim.retainHolds();
        if (holds.isEmpty()) {
            return Flux.empty();
        }
        try {
            transaction.dependOn(holds);
            Scope scope = Scope.inside(outer, holds);
            return publisherOf(scope, call.invocation())
                    .doOnNext(element -> holds.forEach(Hold::check))
                    .contextWrite(context -> context.put(Scope.class, scope).put(Lease.class, scope.lease()));
        } finally {
            var unused = Failures.logged(Hold.releaseAll(holds));
        }
    }

    private Mono<?> releaseAfter(Throwable failure) {
        return Mono.fromFuture(
                () -> claim.release().handle((nothing, ofRelease) -> Failures.primary(failure, ofRelease)), true);
    }
}
