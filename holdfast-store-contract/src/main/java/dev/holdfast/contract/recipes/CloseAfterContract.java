package dev.holdfast.contract.recipes;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.DistributedLock;
import dev.holdfast.DistributedSemaphore;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockHolder;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.spi.DelayedReleaseStore;
import dev.holdfast.spi.RevocableStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A name that stays taken after its lease has ended. */
@Needs(DelayedReleaseStore.class)
public abstract class CloseAfterContract extends ContractBase {
    private static final Duration TIME = ofMillis(700);

    @Test
    void theLeaseEndsNowAndTheNameIsFreeAfterTheTimeThoughItsClientHasGone() {
        Lease lease = take(a);
        Losses losses = Losses.of(lease);
        CompletableFuture<Lease> next = queueAt(1, b.getMutex(name));
        Stopwatch watch = new Stopwatch();

        lease.closeAfter(TIME);

        assertThat(lease.isValid()).isFalse();
        lease.close();
        a.close();
        try (Lease later = resultWithin(TIME.plus(PROMPTLY), next)) {
            assertThat(watch.elapsed()).isGreaterThan(TIME.minusMillis(5));
            assertThat(later.token()).isGreaterThan(lease.token());
        }
        assertThat(losses.told()).isEmpty();
        assertThat(clients.logged("was lost")).isEmpty();
    }

    @Test
    @Needs(RevocableStore.class)
    void aLongTimeOutlastsTheLeaseAndIsShownAndCanBeEndedByAnOperator() {
        Holdfast leaving = clients.connect(builder -> builder.clientName("leaving"));
        Lease lease = take(leaving);

        lease.closeAfter(ofHours(1));
        assertBusyFor(leaving);
        leaving.close();

        LockHolder holder = holderSeenBy(b, name);
        assertThat(holder.clientName()).hasValue("leaving");
        assertThat(holder.leaseId()).hasValue(lease.id());
        assertThat(holder.remaining().orElseThrow()).isBetween(ofMinutes(59), ofMinutes(61));
        assertThat(b.admin().forceRelease(name, "support")).isOne();
        assertFreeFor(b);
    }

    @Test
    void aLockThatWasBeingHandedOnIsNotPassedToTheNextCaller() {
        Lease first = take(b);
        Mutex mutex = a.getMutex(name);
        CompletableFuture<Stopwatch> closed = new CompletableFuture<>();
        CompletableFuture<Void> second = mutex.acquireAsync().thenAccept(Lease::close);
        CompletableFuture<Void> third = mutex.acquireAsync().thenAccept(lease -> {
            closed.complete(new Stopwatch());
            lease.closeAfter(TIME);
        });
        CompletableFuture<Lease> last = queueAt(1, mutex);

        first.close();

        resultOf(CompletableFuture.allOf(second, third));
        resultOf(last).close();
        assertThat(resultOf(closed).elapsed()).isGreaterThan(TIME.minusMillis(5));
    }

    @Test
    void permitsAndReadersKeepOnlyTheirShare() {
        DistributedSemaphore three = a.getSemaphore(name, 3);
        String page = name + ":page";
        try (Lease other = take(three.permits(1));
                Lease own = take(three.permits(2));
                Lease reader = take(a.getReadWriteLock(page).readSide())) {
            Stopwatch watch = new Stopwatch();
            own.closeAfter(TIME);
            reader.closeAfter(TIME);

            take(b.getReadWriteLock(page).readSide()).close();
            CompletableFuture<Duration> permit =
                    b.getSemaphore(name, 3).callAsync(WAIT_LIMIT, lease -> completedFuture(watch.elapsed()));
            CompletableFuture<Duration> write =
                    b.getMutex(page).callAsync(WAIT_LIMIT, lease -> completedFuture(watch.elapsed()));

            assertThat(Stream.of(permit, write).map(call -> resultWithin(TIME.plus(PROMPTLY), call)))
                    .allMatch(waited -> waited.compareTo(TIME.minusMillis(5)) > 0);
            other.checkValid();
        }
    }

    @Test
    void everyNameOfAMultiLockStaysTakenAndThenLeavesNothing() {
        Stopwatch watch = new Stopwatch();

        take(a.getMultiLock(name, name + ":2")).closeAfter(TIME);

        eventually(() -> take(b.getMutex(name + ":2")).close());
        assertThat(watch.elapsed()).isGreaterThan(TIME.minusMillis(5));
    }

    @Test
    void aLeaseThatIsLostOrReleasedSaysThatNothingIsKept() {
        Lease lost = take(a);
        store.delete(name);
        Losses.assertLost(Reason.GONE_FROM_STORE, () -> lost.closeAfter(ofHours(1)));

        Lease released = take(a);
        released.closeAfter(ofSeconds(-1));
        assertThatThrownBy(() -> released.closeAfter(ofHours(1))).isInstanceOf(IllegalMonitorStateException.class);
        assertFreeFor(b);
    }

    @Test
    void aMultiLockThatHasLostANameKeepsNone() {
        Lease both = take(a.getMultiLock(List.of(name, name + ":2"), SHORT));
        CompletableFuture<Throwable> outcome = new CompletableFuture<>();
        both.onLost(loss -> outcome.complete(catchThrowable(() -> both.closeAfter(ofHours(1)))));

        store.delete(name + ":2");

        assertThat(resultOf(outcome)).isInstanceOf(LeaseLostException.class);
        assertPromptlyFreeFor(b);
    }

    @Test
    void aRefusalLeavesTheLeaseValid() {
        try (Lease lease = take(a)) {
            assertThatThrownBy(() -> lease.closeAfter(ofDays(366))).isInstanceOf(IllegalArgumentException.class);
            lease.checkValid();
        }
        DistributedLock lock = a.getLock(name);
        lock.lock();
        try {
            assertThatThrownBy(() -> lock.currentLease().closeAfter(TIME)).hasMessageContaining("belongs to a thread");
            lock.currentLease().checkValid();
        } finally {
            lock.unlock();
        }
    }
}
