package dev.holdfast.torture.deployment;

import dev.holdfast.torture.history.TargetLock;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** One occurrence of a fault: its seeded choices, and what it may have made the store forget. */
public final class FaultContext {
    private final Random random;
    private final Duration lease;
    private final Set<TargetLock> forgotten = EnumSet.noneOf(TargetLock.class);

    /** Prepares an occurrence in a run whose leases have this length. */
    public FaultContext(long seed, Duration lease) {
        this.random = new Random(seed);
        this.lease = lease;
    }

    /** Chooses one. */
    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Chooses a number, both ends included. */
    public int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    /** Lets time pass. */
    public void pause(int leastMillis, int mostMillis) throws InterruptedException {
        Thread.sleep(between(leastMillis, mostMillis));
    }

    /** Chooses a time from a quarter of a lease to one and three quarters, so that some leases outlive it. */
    public int lengthMillis() {
        int quarter = (int) lease.toMillis() / 4;
        return between(quarter, 7 * quarter);
    }

    /** Lets the fault last for {@link #lengthMillis()}. */
    public void last() throws InterruptedException {
        Thread.sleep(lengthMillis());
    }

    /** Notes that the store may have lost confirmed writes to these names. */
    public void forgets(Collection<TargetLock> targets) {
        forgotten.addAll(targets);
    }

    /** Returns all that has been noted. */
    public Set<TargetLock> forgotten() {
        return forgotten;
    }
}
