package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.DistributedLock;
import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.spi.InspectableStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Many readers or one writer. */
@SuppressWarnings("LockNotBeforeTry")
public abstract class ReadWriteContract extends ContractBase {

    @Test
    void eachReaderHasItsOwnLeaseAndTheWriterWaitsForTheLast() {
        List<Lease> readers = List.of(take(read(a)), take(read(a)), take(read(b)));
        assertThat(readers).extracting(Lease::token).isSorted().doesNotHaveDuplicates();
        CompletableFuture<Lease> writer = queueAt(1, write(b));

        readers.get(0).close();
        readers.get(2).close();
        readers.get(1).checkValid();
        assertBusyFor(b);
        assertThat(writer).isNotDone();
        readers.get(1).close();

        try (Lease lease = resultWithin(PROMPTLY, writer)) {
            assertThat(lease.token()).isGreaterThan(readers.get(2).token());
        }
    }

    @Test
    @Needs(InspectableStore.class)
    void anotherClientSeesWhichSideIsLocked() {
        DistributedReadWriteLock seen = b.getReadWriteLock(name);
        Supplier<List<Boolean>> readAndWrite = () -> List.of(seen.isReadLocked(), seen.isWriteLocked());
        assertThat(readAndWrite.get()).containsExactly(false, false);

        Lease write = take(write(a));
        assertThat(readAndWrite.get()).containsExactly(false, true);
        assertThat(seen.readLock().isLocked()).as("isLocked() ignores the side").isTrue();

        try (Lease read = a.getReadWriteLock(name).downgrade(write)) {
            assertThat(readAndWrite.get()).containsExactly(true, false);
            assertThat(seen.writeLock().isLocked())
                    .as("isLocked() ignores the side")
                    .isTrue();
        }

        try (Lease permit = take(a.getSemaphore(name, 2))) {
            assertThat(readAndWrite.get()).containsExactly(false, false);
        }
    }

    @Test
    void oneReadersLeaseEndsWithoutTheOthers() {
        Lease lasting = take(read(a));
        Lease brief = take(b.getReadWriteLock(name, fixed(ofMillis(300))).readSide());

        Losses.of(brief).await(Reason.DEADLINE_PASSED);

        throughout(ofMillis(100), () -> assertBusyFor(b));
        lasting.close();
    }

    @Test
    void readersThatComeAfterAWriterWaitBehindItAndThenEnterTogether() {
        Lease early = take(read(a));
        CompletableFuture<Lease> writer = queueAt(1, write(b));
        assertThat(read(a).tryAcquire()).isEmpty();
        List<CompletableFuture<Lease>> late = List.of(queueAt(2, read(a)), queueAt(3, read(b)));

        early.close();
        Lease written = resultWithin(PROMPTLY, writer);
        assertThat(late).noneMatch(CompletableFuture::isDone);
        written.close();

        late.stream().map(reader -> resultWithin(PROMPTLY, reader)).toList().forEach(Lease::close);
    }

    @Test
    void aReaderReentersPastAWaitingWriter() {
        DistributedLock lock = a.getReadWriteLock(name).readLock();
        lock.lock();
        CompletableFuture<Lease> writer = queueAt(1, write(b));

        assertThat(lock.tryLock()).isTrue();
        assertThat(lock.getHoldCount()).isEqualTo(2);
        lock.unlock();
        lock.unlock();
        resultOf(writer).close();
    }

    @Test
    void afterADowngradeTheReadSideStaysRenewedAndNoWriterGetsIn() {
        DistributedReadWriteLock lock = a.getReadWriteLock(name, SHORT);
        lock.writeLock().lock();
        CompletableFuture<Lease> writer = queueAt(1, write(b));

        lock.readLock().lock();
        lock.writeLock().unlock();

        throughout(ofMillis(1500), () -> {
            lock.readLock().currentLease().checkValid();
            assertThat(writer).isNotDone();
        });
        lock.readLock().unlock();
        resultWithin(PROMPTLY, writer).close();
    }

    @Test
    void downgradingAHandleLetsReadersIn() {
        Lease written = take(write(a));
        CompletableFuture<Lease> reader = queueAt(1, read(b));

        try (Lease downgraded = a.getReadWriteLock(name).downgrade(written)) {
            assertThat(written.isValid()).isFalse();
            resultWithin(PROMPTLY, reader).close();
            downgraded.checkValid();
            assertBusyFor(b);
        }
    }

    @Test
    void anUpgradeIsRefusedAtOnce() {
        DistributedReadWriteLock lock = a.getReadWriteLock(name);
        DistributedLock write = lock.writeLock();
        List<Caller.Action> upgrades =
                List.of(write::lock, write::lockInterruptibly, write::tryLock, () -> write.tryLock(1, SECONDS));

        Caller.run(() -> {
                    lock.readLock().lock();
                    for (Caller.Action upgrade : upgrades) {
                        assertThatThrownBy(upgrade::run)
                                .isExactlyInstanceOf(IllegalMonitorStateException.class)
                                .hasMessageContaining(name);
                    }
                    lock.readLock().unlock();
                })
                .result();
    }

    @Test
    void theWriteSideAndThePlainLockExcludeEachOther() {
        DistributedLock write = a.getReadWriteLock(name).writeLock();
        DistributedLock plain = b.getLock(name);

        write.lock();
        assertThat(plain.tryLock()).isFalse();
        write.unlock();
        plain.lock();
        assertThat(write.tryLock()).isFalse();
        plain.unlock();
    }

    private Leasable read(Holdfast client) {
        return client.getReadWriteLock(name).readSide();
    }

    private Leasable write(Holdfast client) {
        return client.getReadWriteLock(name).writeSide();
    }
}
