package dev.holdfast.torture.client;

import com.google.common.collect.ImmutableList;
import dev.holdfast.torture.history.Target;
import java.util.List;

/** One way of using Holdfast, which some threads of every client repeat. */
public enum Workload {
    LOCK(2, Target.LOCK),
    HAND_OFF(4, Target.HAND_OFF),
    MUTEX(2, Target.MUTEX),
    FAIR(2, Target.FAIR),
    READ_WRITE(2, Target.READ_WRITE),
    SEMAPHORE(2, Target.SEMAPHORE),
    MULTI(1, Target.MULTI_A, Target.MULTI_B, Target.MULTI_C),
    ELECTION(1, Target.ELECTION),
    JOB(1, Target.JOB);

    private final int threads;
    private final ImmutableList<Target> targets;

    Workload(int threads, Target... targets) {
        this.threads = threads;
        this.targets = ImmutableList.copyOf(targets);
    }

    /** Returns the names that it uses. */
    public List<Target> targets() {
        return targets;
    }

    int threads() {
        return threads;
    }

    void step(Worker worker) throws InterruptedException {
        switch (this) {
            case LOCK -> Steps.lock(worker);
            case HAND_OFF -> Steps.handOff(worker);
            case MUTEX -> Steps.mutex(worker);
            case FAIR -> Steps.fair(worker);
            case READ_WRITE -> ReadWriteSteps.any(worker);
            case SEMAPHORE -> Steps.semaphore(worker);
            case MULTI -> Steps.multi(worker);
            case ELECTION -> new Candidacy(worker).run();
            case JOB -> Steps.job(worker);
        }
    }
}
