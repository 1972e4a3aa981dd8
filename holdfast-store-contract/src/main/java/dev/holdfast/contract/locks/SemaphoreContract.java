package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.DistributedSemaphore;
import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A fixed number of permits. */
public abstract class SemaphoreContract extends ContractBase {
    private static final int SIZE = 3;

    @Test
    void permitsAreCountedAcrossClientsAndTakenAllOrNothing() {
        ifInspectable(() -> assertThat(of(a).availablePermits()).isEqualTo(SIZE));
        Lease two = take(of(a).permits(2));
        assertThat(of(b).permits(2).tryAcquire()).isEmpty();
        ifInspectable(() -> assertThat(of(b).availablePermits()).isOne());
        Lease one = take(of(b));
        assertThat(of(a).tryAcquire()).isEmpty();

        two.close();

        ifInspectable(() -> assertThat(of(b).availablePermits()).isEqualTo(2));
        one.close();
    }

    @Test
    void aLargeRequestIsNotStarvedBySmallOnes() {
        Lease one = take(of(a));
        CompletableFuture<Lease> all = queueAt(1, of(b).permits(SIZE));
        List<CompletableFuture<Lease>> small = List.of(queueAt(2, of(a)), queueAt(3, of(b)));

        one.close();
        Lease large = resultWithin(PROMPTLY, all);
        assertThat(small).noneMatch(CompletableFuture::isDone);
        large.close();

        small.stream().map(next -> resultWithin(PROMPTLY, next)).toList().forEach(Lease::close);
    }

    @Test
    void aLeaseThatEndsReturnsOnlyItsOwnPermits() {
        Lease lasting = take(of(a));
        Lease brief = take(a.getSemaphore(name, SIZE, fixed(ofMillis(300))).permits(2));

        try (Lease next = resultOf(of(b).permits(2).acquireAsync())) {
            assertThat(brief.isValid()).isFalse();
            assertThat(next.token()).isGreaterThan(brief.token());
            ifInspectable(() -> assertThat(of(b).availablePermits()).isZero());
        }
        lasting.close();
    }

    @Test
    void anotherSizeIsAnErrorWhileTheSemaphoreIsInUse() {
        DistributedSemaphore larger = b.getSemaphore(name, 5);
        Lease held = take(of(a));

        assertThatThrownBy(larger::tryAcquire)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll(name, "5 permits", "with 3");
        assertThat(failureOf(larger.acquireAsync())).isInstanceOf(ConfigurationException.class);

        held.close();
        take(larger.permits(5)).close();
    }

    @Test
    void permitsAndReadersExcludeEachOther() {
        Leasable read = b.getReadWriteLock(name).readSide();
        Lease permit = take(of(a));
        assertThat(read.tryAcquire()).isEmpty();
        permit.close();

        Lease reader = take(read);
        assertThat(of(a).tryAcquire()).isEmpty();
        reader.close();
    }

    @Test
    void contendersNeverHoldMoreThanTheSize() {
        AtomicInteger inUse = new AtomicInteger();
        List<Caller<Boolean>> callers = IntStream.range(0, 6)
                .mapToObj(i -> Caller.run(() -> {
                    int count = 1 + i % SIZE;
                    for (int round = 0; round < 10; round++) {
                        of(i % 2 == 0 ? a : b).permits(count).run(WAIT_LIMIT, lease -> {
                            assertThat(inUse.addAndGet(count)).isLessThanOrEqualTo(SIZE);
                            LockSupport.parkNanos(200_000);
                            inUse.addAndGet(-count);
                        });
                    }
                }))
                .toList();

        callers.forEach(Caller::result);
    }

    private DistributedSemaphore of(Holdfast client) {
        return client.getSemaphore(name, SIZE);
    }
}
