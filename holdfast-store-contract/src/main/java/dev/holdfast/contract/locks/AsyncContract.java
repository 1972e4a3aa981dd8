package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Clients.busyNames;
import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Stopwatch;
import java.io.IOException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Acquiring and releasing without blocking, and cancellation. */
public abstract class AsyncContract extends ContractBase {

    @Test
    void aRequestCompletesWhenTheHolderLetsGo() {
        Lease held = take(a);
        CompletableFuture<Lease> request = queueUp(b.getMutex(name));
        assertThat(request).isNotDone();

        CompletableFuture<Void> closed = held.closeAsync();
        assertThat(held.isValid()).as("valid once closeAsync has returned").isFalse();
        resultOf(closed);
        resultWithin(PROMPTLY, request).close();
    }

    @Test
    void aTimedRequestFailsWithinASecondOfItsWait() {
        try (Lease held = take(a)) {
            Stopwatch watch = new Stopwatch();
            assertThat(failureOf(b.getMutex(name).acquireAsync(ofMillis(200))))
                    .isInstanceOf(LockTimeoutException.class);
            assertThat(watch.elapsed()).isBetween(ofMillis(200), ofMillis(1200));
        }
    }

    @Test
    void cancellingGivesUpThePlaceInTheQueue() {
        Lease held = take(a);
        assertThat(queueUp(b.getMutex(name)).cancel(false)).isTrue();
        within(PROMPTLY, () -> assertThat(busyNames(b)).isZero());

        held.close();
        assertFreeFor(a);
    }

    @Test
    void completingTheFutureAsOrTimeoutDoesWithdrawsTheRequest() {
        Lease held = take(a);
        assertThat(failureOf(queueUp(b.getMutex(name)).orTimeout(10, MILLISECONDS)))
                .isInstanceOf(TimeoutException.class);
        within(PROMPTLY, () -> assertThat(busyNames(b)).isZero());

        held.close();
        assertFreeFor(a);
    }

    @Test
    void cancellingTheFirstWaiterLeavesTheSecondWaiting() {
        Lease held = take(a);
        CompletableFuture<Lease> first = queueUp(b.getMutex(name));
        CompletableFuture<Lease> second = queueUp(b.getMutex(name));

        assertThat(first.cancel(false)).isTrue();
        held.close();
        resultWithin(PROMPTLY, second).close();
    }

    @Test
    void aCancellationThatCrossesTheGrantLeavesNothingHeld() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            Lease held = resultWithin(PROMPTLY, a.getMutex(name).acquireAsync());
            CompletableFuture<Lease> request = queueUp((round % 2 == 0 ? a : b).getMutex(name));

            CompletableFuture<Void> closed = held.closeAsync();
            LockSupport.parkNanos(random.nextInt(1 << random.nextInt(22)));
            if (!request.cancel(false)) {
                resultOf(request).close();
            }
            resultOf(closed);
        }
        assertPromptlyFreeFor(a);
    }

    @Test
    void callbacksThatBlockDoNotKeepOtherRequestsWaiting() {
        CompletableFuture<Void> unblock = new CompletableFuture<>();
        Lease held = take(a);
        try {
            for (int i = 0; i < 10; i++) {
                var unused = a.getMutex(name).acquireAsync(ofMillis(100)).handle((lease, busy) -> unblock.join());
            }
            assertThat(failureOf(a.getMutex(name).acquireAsync(ofMillis(100))))
                    .isInstanceOf(LockTimeoutException.class);
            resultOf(held.closeAsync());
        } finally {
            unblock.complete(null);
        }
    }

    @Test
    void aBodyThatThrowsAnUndeclaredCheckedExceptionReleases() {
        IOException failure = new IOException("expected");

        assertThat(failureOf(a.getMutex(name).callAsync(PROMPTLY, lease -> undeclared(failure))))
                .isSameAs(failure);
        assertFreeFor(b);
    }

    @SuppressWarnings("unchecked")
    private static <E extends Exception> CompletableFuture<Void> undeclared(Exception failure) throws E {
        throw (E) failure;
    }

    @Test
    void codeChainedToARequestMayBlockWithoutStoppingRenewal() {
        Lease held = take(b);
        CompletableFuture<Void> work = queueUp(a.getMutex(name, SHORT)).thenAccept(lease -> {
            try (lease) {
                throughout(SHORT_LEASE.plusMillis(200), lease::checkValid);
                assertThat(holderSeenBy(b, name).token()).hasValue(lease.token());
            }
        });

        held.close();
        resultOf(work);
    }
}
