package dev.holdfast.engine.locks;

import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.lease.AbstractLease;
import dev.holdfast.engine.lease.CompoundLease;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.internal.EngineAccess.ForMultiLock;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A multi-lock whose names differ in mode and options, and are released one by one. The Spring annotations use it. */
record MixedMultiLock(List<ThreadLock> locks) implements ForMultiLock {

    static Optional<ForMultiLock> of(List<ThreadLock> locks) {
        boolean fit = locks.stream().map(ThreadLock::name).distinct().count() == locks.size()
                && locks.stream()
                                .map(lock -> lock.acquirer.context())
                                .distinct()
                                .count()
                        == 1;
        List<ThreadLock> sorted =
                locks.stream().sorted(Comparator.comparing(ThreadLock::name)).toList();
        return fit ? Optional.of(new MixedMultiLock(sorted)) : Optional.empty();
    }

    @Override
    public List<Part> lock(Duration wait) throws InterruptedException {
        return await(call(wait, lock -> lock.givenOtherSide(lock.acquirer)), true);
    }

    @Override
    public List<Part> acquire(Duration wait) throws InterruptedException {
        return await(call(wait, lock -> lock.acquirer), false);
    }

    @Override
    public CompletableFuture<List<Part>> acquireAsync(Duration wait) {
        CompletableFuture<List<Part>> result = new CompletableFuture<>();
        call(wait, lock -> lock.acquirer).async(result, won -> {
            if (!result.isDone()) {
                result.complete(partsOf(won, false));
            }
            if (result.isCompletedExceptionally()) {
                for (HeldLease lease : won) {
                    var unused = lease.startRelease();
                }
            }
        });
        return result;
    }

    private List<Part> await(MultiLockCall<List<HeldLease>> call, boolean ofThread) throws InterruptedException {
        try {
            return partsOf(call.await(), ofThread);
        } catch (VirtualMachineError e) {
            call.abandon(e);
            throw e;
        }
    }

    private MultiLockCall<List<HeldLease>> call(Duration wait, Function<ThreadLock, Acquirer> way) {
        return new MultiLockCall<>(locks.stream().map(way).toList(), Limits.waitNanos(wait), won -> won);
    }

    private List<Part> partsOf(List<HeldLease> won, boolean ofThread) {
        List<Part> parts = new ArrayList<>();
        for (int i = 0; i < won.size(); i++) {
            ThreadLock lock = locks.get(i);
            HeldLease held = won.get(i);
            long maxHold = lock.acquirer.settings().maxHold();
            AbstractLease lease = maxHold == Scheduler.NEVER
                    ? held
                    : CompoundLease.of(List.of(held), maxHold, null, CompoundLease.BeforeRelease.NONE);
            if (ofThread) {
                lock.holds().add(held);
            }
            parts.add(new Part(lease, ofThread ? () -> unlock(lock, held, lease) : null));
        }
        return parts;
    }

    private static void unlock(ThreadLock lock, HeldLease held, AbstractLease lease) {
        boolean unusedValid = lease.isValid(); // Records a maximum hold time that has passed.
        lock.unlock();
        if (held.hasEnded()) {
            var unused = lease.startRelease(); // Stops the timer of that time.
        }
    }
}
