package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.TimeSpan.MILLI;
import static dev.holdfast.torture.history.TimeSpan.SECOND;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.Partitions;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.OutOfMemory;
import dev.holdfast.torture.history.TargetLock;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A member that stays for a while and leaves. A thread works on each partition, and the withdrawal waits for it, so a
 * next owner that starts before the withdrawal has returned shows as an overlap.
 */
final class PartitionSteps implements Partitions.Listener {
    private final Worker worker;
    private final List<Shard> shards;

    /** Each stay has a name of its own, so that it excludes the earlier ones of its process too. */
    private PartitionSteps(Worker parent) {
        worker = new Worker(parent.context, parent.name + "." + parent.context.calls.get(), parent.random.nextLong());
        shards = Workload.PARTITIONS.targets().stream().map(Shard::new).toList();
    }

    static void stay(Worker worker) throws InterruptedException {
        // Short stays move partitions, and long ones leave time to judge the balance.
        long longest = worker.random.nextInt(4) == 0 ? 40 * SECOND : 5 * SECOND;
        new PartitionSteps(worker).stayFor(worker.random.nextLong(longest / 4, longest));
        if (worker.context.finishing) {
            worker.finish();
        } else {
            worker.pause(0, 3000);
        }
    }

    @Override
    public void assigned(int partition, Lease lease) {
        shards.get(partition).start(lease);
    }

    @Override
    public void withdrawn(int partition, Optional<LeaseLoss> loss) {
        shards.get(partition).stop(loss.orElse(null));
    }

    private void stayFor(long length) throws InterruptedException {
        Partitions partitions = worker.holdfast.getPartitions(TargetLock.PARTITIONS, shards.size());
        Partitions.Member member = partitions.join(this);
        long since = System.nanoTime();
        try {
            while (System.nanoTime() - since < length && !worker.context.finishing) {
                Thread.sleep(500);
                insistOn(() -> worker.context.journal.add(Event.MEMBER, since, worker.name));
            }
        } finally {
            close(member);
        }
    }

    /** Takes no memory before its loop, as a lambda would. */
    private static void close(Partitions.Member member) {
        while (true) {
            try {
                member.close();
                return;
            } catch (RuntimeException | Error e) {
                OutOfMemory.pauseOrThrow(e);
            }
        }
    }

    private static void insistOn(Runnable step) {
        while (true) {
            try {
                step.run();
                return;
            } catch (RuntimeException | Error e) {
                OutOfMemory.pauseOrThrow(e);
            }
        }
    }

    /** One partition in this member. Its steps are made beforehand, because the heap may be full when they are needed. */
    private final class Shard implements Runnable {
        private final List<TargetLock> target;
        private final Runnable askAgain = this::ask;
        private final Runnable startThread = this::spawn;
        private final Runnable listen = this::listenForLoss;

        /** The present ownership, or the call for the next. */
        private volatile ObservedLease term;

        private volatile @Nullable Thread thread;
        private volatile boolean stopping;

        Shard(TargetLock target) {
            this.target = List.of(target);
            term = worker.ask(this.target, 1, Worker.NO_LIMIT);
        }

        void start(Lease lease) {
            if (term.wasGranted()) {
                worker.misbehaved("assigned twice with no withdrawal in between");
                return;
            }
            stopping = false;
            term.granted(lease, false);
            insistOn(startThread);
        }

        void stop(@Nullable LeaseLoss loss) {
            Thread working = thread;
            if (working == null) {
                worker.misbehaved("withdrawn without having been assigned");
                return;
            }
            if (loss == null) {
                insistOn(listen);
            } else {
                term.tell(loss);
            }
            stopping = true;
            Uninterruptibles.joinUninterruptibly(working);
            thread = null;
            insistOn(askAgain);
        }

        @Override
        public void run() {
            ObservedLease observed = term;
            try {
                while (!stopping && observed.look()) {
                    observed.work(200 * MILLI);
                }
                // A slow withdrawal, which now and then needs a renewal.
                observed.work(worker.anyLength(4));
                observed.end();
            } catch (InterruptedException e) {
                worker.misbehaved("interrupted, though nobody asked for that");
            }
        }

        private void ask() {
            term = worker.ask(target, 1, Worker.NO_LIMIT);
        }

        private void spawn() {
            Thread working = new Thread(this, worker.name);
            working.start();
            thread = working;
        }

        /** The lease can still be lost while it is being withdrawn. */
        private void listenForLoss() {
            term.lease().onLost(term::tell);
        }
    }
}
