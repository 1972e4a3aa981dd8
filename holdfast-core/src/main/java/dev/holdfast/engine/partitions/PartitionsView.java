package dev.holdfast.engine.partitions;

import dev.holdfast.Partitions;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;

/** The view of a name as a group of partitions. It knows the locks that the group is made of. */
public final class PartitionsView implements Partitions {
    static final int MAX_COUNT = 16_384;

    /** Leaves room for the longest ending of a lock's name. */
    private static final int MAX_NAME_LENGTH = 1000;

    private static final long MIN_MEMBER_LEASE = 500 * Scheduler.MILLI;

    private final Acquirer acquirer;
    private final int count;

    /** The settings must be fair, so that a client cannot pass a partition among its own callers. */
    public PartitionsView(Acquirer acquirer, int count) {
        this.acquirer = acquirer;
        this.count = Limits.count("The number of partitions", count, MAX_COUNT);
        int length = acquirer.name().codePointCount(0, acquirer.name().length());
        if (length > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException("The name of a group of partitions has " + length
                    + " characters, and the limit is 1,000. Shorten it, for example by hashing it.");
        }
    }

    @Override
    public String name() {
        return acquirer.name();
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public Member join(Listener listener) {
        Limits.present("The listener", listener);
        if (context().isClosed()) {
            throw Errors.closed(name());
        }
        PartitionMember member = new PartitionMember(this, listener);
        member.join();
        return member;
    }

    @Override
    public String toString() {
        return "Partitions[" + Text.quote(name()) + ", " + count + "]";
    }

    ClientContext context() {
        return acquirer.context();
    }

    Acquirer lockOf(int partition) {
        return new Acquirer(acquirer.locks(), name() + ":partition:" + partition, acquirer.settings());
    }

    /** Returns the semaphore of which each member holds a permit. Its lease is renewed, whatever the options say. */
    Acquirer members() {
        LeaseSettings given = acquirer.settings();
        long lease = Math.max(given.lease(), MIN_MEMBER_LEASE);
        long interval = given.renewed() ? given.interval() : lease / 3;
        LeaseSettings settings = new LeaseSettings(
                lease, interval, true, Scheduler.NEVER, false, null, Roster.permit(count), true, null);
        return new Acquirer(acquirer.locks(), name() + ":members", settings);
    }
}
