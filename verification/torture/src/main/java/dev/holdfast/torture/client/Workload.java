package dev.holdfast.torture.client;

import com.google.common.collect.ImmutableList;
import dev.holdfast.torture.history.TargetLock;
import java.util.List;

/** One way of using Holdfast, which some threads of every client repeat. */
public enum Workload {
    LOCK(2, TargetLock.LOCK),
    HAND_OFF(4, TargetLock.HAND_OFF),
    MUTEX(2, TargetLock.MUTEX),
    FAIR(2, TargetLock.FAIR),
    /** More waiters than a client keeps repeating on Redis. */
    CROWD(40, TargetLock.CROWD),
    READ_WRITE(2, TargetLock.READ_WRITE),
    SEMAPHORE(2, TargetLock.SEMAPHORE),
    MULTI(1, TargetLock.MULTI_A, TargetLock.MULTI_B, TargetLock.MULTI_C),
    ELECTION(1, TargetLock.ELECTION),
    JOB(1, TargetLock.JOB),
    FENCE(1, TargetLock.FENCE),
    PARTITIONS(1, TargetLock.PARTITION_0, TargetLock.PARTITION_1, TargetLock.PARTITION_2, TargetLock.PARTITION_3);

    private final int threads;
    private final ImmutableList<TargetLock> targets;

    Workload(int threads, TargetLock... targets) {
        this.threads = threads;
        this.targets = ImmutableList.copyOf(targets);
    }

    /** Returns the names that it uses. */
    public List<TargetLock> targets() {
        return targets;
    }

    int threads() {
        return threads;
    }

    void step(Worker worker) throws InterruptedException {
        switch (this) {
            case LOCK -> WorkloadSteps.lock(worker);
            case HAND_OFF -> WorkloadSteps.handOff(worker);
            case MUTEX -> WorkloadSteps.mutex(worker);
            case FAIR -> WorkloadSteps.fair(worker);
            case CROWD -> WorkloadSteps.crowd(worker);
            case READ_WRITE -> ReadWriteSteps.any(worker);
            case SEMAPHORE -> WorkloadSteps.semaphore(worker);
            case MULTI -> WorkloadSteps.multi(worker);
            case ELECTION -> new ElectionSteps(worker).run();
            case FENCE -> worker.context.stock.sell(worker);
            case PARTITIONS -> PartitionSteps.stay(worker);
            case JOB -> WorkloadSteps.job(worker);
        }
    }
}
