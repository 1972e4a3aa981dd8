package dev.holdfast.schedules;

import static dev.holdfast.schedules.LeaseChecker.WHOLE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.Admin;
import dev.holdfast.DistributedLock;
import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.Lease;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.schedules.LeaseChecker.Held;
import dev.holdfast.schedules.RandomSchedule.Path;
import java.time.Duration;
import java.util.Random;
import java.util.function.Consumer;

/** What one thread of a {@link RandomSchedule} can do, with random numbers of its own. */
record BlockingCallers(Simulation world, LeaseChecker checker, Consumer<Path> taken, Random random) {
    /** Locks and unlocks with no pause between, which earns the thread slices. */
    void lockInALoop(Node node, String name) throws InterruptedException {
        DistributedLock lock = node.client.getLock(name);
        int sentBeforeUnlock = -1;
        long unlockedAt = -1;
        long token = 0;
        for (int round = 2 + random.nextInt(12); round > 0; round--) {
            if (!tryLock(lock)) {
                return;
            }
            Held held = checker.received(lock.currentLease(), WHOLE);
            token = held.lease.token();
            if (node.sent.size() == sentBeforeUnlock && world.now() == unlockedAt) {
                taken.accept(Path.SLICE);
                if (random.nextInt(8) == 0) {
                    recall(held.lease, token - random.nextInt(2));
                }
            }
            world.sleep(ofNanos(1000 + random.nextInt(random.nextInt(10) == 0 ? 20_000_000 : 60_000)));
            sentBeforeUnlock = node.sent.size();
            unlockedAt = world.now();
            held.releasing();
            unlock(lock);
        }
        if (!InjectedErrors.isOn()
                && node.sent.size() == sentBeforeUnlock
                && checker.lastExclusiveToken(name) == token) {
            world.sleep(ofMillis(1));
            checker.require(
                    node.sent.lastIndexOf("release") >= sentBeforeUnlock || checker.lastExclusiveToken(name) > token,
                    "a lock that is kept for a thread moves on if the thread stays away",
                    name);
            taken.accept(Path.UNLOCK_WITHOUT_STORE);
        }
    }

    void downgradeHandle(DistributedReadWriteLock lock) throws InterruptedException {
        Held write = checker.received(lock.writeSide().acquire(someWait()), WHOLE);
        try (write.lease) {
            work();
            write.releasing();
            try (Lease lease = lock.downgrade(write.lease)) {
                checker.require(!write.lease.isValid(), "a downgrade ends the write lease", write.lease);
                Held read = checker.receivedBeside(lease, write);
                taken.accept(Path.HANDLE_DOWNGRADE);
                work();
                read.releasing();
            }
        }
    }

    void downgradeThread(DistributedReadWriteLock lock) throws InterruptedException {
        if (!tryLock(lock.writeLock())) {
            return;
        }
        Held write = checker.received(lock.writeLock().currentLease(), WHOLE);
        Held read = null;
        try {
            try {
                work();
                if (tryLock(lock.readLock())) {
                    read = checker.receivedBeside(lock.readLock().currentLease(), write);
                } else {
                    checker.require(
                            !write.lease.isValid() || world.wasRemoved(lock.name(), write.lease.token()),
                            "a writer may read without waiting",
                            write.lease);
                }
            } finally {
                write.releasing();
                unlock(lock.writeLock());
            }
            if (read != null) {
                taken.accept(Path.THREAD_DOWNGRADE);
                work();
            }
        } finally {
            if (read != null) {
                read.releasing();
                unlock(lock.readLock());
            }
        }
    }

    void revoke(Admin admin, Lease lease) {
        try {
            admin.revoke(lease.name(), lease.id(), lease.id());
            checker.require(
                    !lease.isValid() || world.wasRemoved(lease.name(), lease.token()),
                    "a lease has ended when its revocation returns",
                    lease);
        } catch (IllegalStateException silentInATurn) {
            checker.require(silentInATurn.getMessage().contains("fell silent"), "no surprise", silentInATurn);
        }
    }

    /** Does what a revocation does at the store, because no round trip is short enough to fall into a slice. */
    private void recall(Lease lease, long token) {
        String grantId = lease.id().substring(0, lease.id().lastIndexOf(':'));
        world.recall(lease.name(), grantId, token, grantId + ":" + token);
        taken.accept(Path.REVOCATION_IN_SLICE);
    }

    private boolean tryLock(DistributedLock lock) throws InterruptedException {
        Duration wait = someWait();
        Runnable ended = checker.timedCall(wait, lock);
        try {
            return lock.tryLock(wait.toMillis(), MILLISECONDS);
        } finally {
            ended.run();
        }
    }

    private static void unlock(DistributedLock lock) {
        InjectedErrors.insistOn(lock::unlock, lock::isHeldByCurrentThread);
    }

    private Duration someWait() {
        return ofMillis(random.nextInt(3000));
    }

    /** Often so brief that the client's turn is still open afterwards. */
    private void work() {
        world.sleep(ofNanos(1000 + random.nextInt(random.nextBoolean() ? 50_000 : 100_000_000)));
    }
}
