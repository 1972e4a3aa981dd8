package dev.holdfast.spring;

import static dev.holdfast.spring.App.WAIT_LIMIT;
import static dev.holdfast.spring.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockTimeoutException;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

public class ReactiveTest {
    public static final Mono<Long> TOKEN =
            Mono.deferContextual(context -> Mono.just(context.get(Lease.class).token()));

    private static final App app = new App().start(Feed.class);
    private final Feed feed = app.bean(Feed.class);

    @AfterEach
    void nothingStaysHeld() {
        eventually(() -> assertThat(List.of("feed", "index")).noneMatch(app::isLocked));
    }

    @AfterAll
    static void close() {
        app.close();
    }

    @Test
    void eachSubscriptionTakesTheLockAndReleasesItBeforeTheValue() {
        Mono<Long> call = feed.one(() -> {
            long token = CurrentLease.get().token();
            return TOKEN.filter(inContext -> inContext == token);
        });
        assertThat(app.isLocked("feed")).isFalse();

        List<Long> tokens = call.filter(token -> !app.isLocked("feed"))
                .repeat(2)
                .collectList()
                .block(WAIT_LIMIT);

        assertThat(tokens).hasSize(3).doesNotHaveDuplicates().isSorted();
    }

    @Test
    void aWaitLeavesTheEventLoopFree() {
        var loop = Schedulers.newSingle("loop");
        CompletableFuture<Long> result;
        try (Lease held = app.takeElsewhere("feed")) {
            result = feed.one(() -> TOKEN).subscribeOn(loop).toFuture();
            assertThat(Mono.just("free").publishOn(loop).block(WAIT_LIMIT)).isEqualTo("free");
            assertThat(result).isNotDone();
        }
        assertThat(result).succeedsWithin(WAIT_LIMIT);
        loop.dispose();
    }

    @Test
    void busyIsAnErrorOrEmpty() {
        try (Lease held = app.takeElsewhere("feed")) {
            StepVerifier.create(feed.hurry())
                    .expectError(LockTimeoutException.class)
                    .verify(WAIT_LIMIT);
            StepVerifier.create(feed.skip()).expectComplete().verify(WAIT_LIMIT);
        }
    }

    @Test
    void anErrorArrivesAfterTheRelease() {
        StepVerifier.create(feed.one(() -> Mono.error(new IOException())))
                .expectErrorMatches(failure -> failure instanceof IOException && !app.isLocked("feed"))
                .verify(WAIT_LIMIT);
    }

    @Test
    void aFluxHoldsItsLocksUntilCancelled() {
        StepVerifier.create(feed.many(Flux.just(1).concatWith(Flux.never())))
                .expectNext(1)
                .then(() -> assertThat(List.of("feed", "index")).allMatch(app::isLocked))
                .thenCancel()
                .verify(WAIT_LIMIT);
    }

    @Test
    void aLossEndsAFluxAtItsNextElementAndFailsAMono() {
        Sinks.Many<Integer> source = Sinks.many().unicast().onBackpressureBuffer();
        source.tryEmitNext(1).orThrow();
        StepVerifier.create(feed.many(source.asFlux()))
                .expectNext(1)
                .then(() -> app.store.forceRelease("index"))
                .then(() -> source.tryEmitNext(2).orThrow())
                .expectError(LeaseLostException.class)
                .verify(WAIT_LIMIT);
        StepVerifier.create(feed.one(() -> Mono.fromRunnable(() -> app.store.forceRelease("feed"))))
                .expectError(LeaseLostException.class)
                .verify(WAIT_LIMIT);
    }

    @Test
    void aNestedCallReentersOnAnyThread() {
        Mono<Long> inner = feed.one(() -> TOKEN).subscribeOn(Schedulers.parallel());

        assertThat(feed.one(() -> TOKEN.zipWith(inner, Long::equals)).block(WAIT_LIMIT))
                .isTrue();
    }

    @Test
    void subscribersExcludeEachOther() {
        int[] count = {0};
        Mono<Integer> increment = feed.one(
                () -> Mono.just(count[0]).publishOn(Schedulers.parallel()).map(read -> count[0] = read + 1));

        Flux.range(0, 100).flatMap(i -> increment).blockLast(WAIT_LIMIT);

        assertThat(count[0]).isEqualTo(100);
    }

    @Test
    void aCancelThatCrossesTheGrantLeavesNoOrphan() {
        Random random = new Random(6);
        for (int i = 0; i < 500; i++) {
            Disposable subscription = feed.many(Flux.never()).subscribe();
            LockSupport.parkNanos(random.nextInt(3) * random.nextLong(50_000));
            subscription.dispose();
        }
        assertThat(feed.many(Flux.just(1)).blockLast(WAIT_LIMIT)).isEqualTo(1);
    }

    static class Feed {
        @WithLock(name = "feed", waitFor = "30s")
        <T> Mono<T> one(Supplier<Mono<T>> work) {
            return work.get();
        }

        @WithLock(name = "index", waitFor = "30s")
        @WithLock(name = "feed")
        Flux<Integer> many(Flux<Integer> work) {
            return work;
        }

        @WithLock(name = "feed", waitFor = "0s")
        Mono<String> hurry() {
            return Mono.just("ran");
        }

        @WithLock(name = "feed", skipIfBusy = true)
        Flux<String> skip() {
            return Flux.just("ran");
        }
    }
}
