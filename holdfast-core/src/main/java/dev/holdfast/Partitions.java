package dev.holdfast;

import java.util.Optional;
import java.util.Set;

/**
 * Shares a fixed number of partitions, numbered from 0, among the members that are up. A partition has one owner at a
 * time, which holds the lock {@code <name>:partition:<number>}. Within ten seconds of a join or a leave, or one lease
 * more after a crash, every partition is owned and the members' counts differ by at most one. No more partitions move
 * than that needs. A fixed lease or a maximum hold time limits each ownership.
 */
public interface Partitions {

    /** Returns the name of this group of partitions. */
    String name();

    /** Returns how many partitions there are. */
    int count();

    /**
     * Becomes a member, whose partitions arrive afterwards. It waits up to three seconds for the store to accept the
     * member, and returns normally if the store is unreachable. The member rides out outages of any length, until it
     * or its client is closed.
     *
     * @throws ConfigurationException if the present members have another count, or the store refuses this client's
     *     commands or cannot list holders
     * @throws IllegalStateException if the client is closed
     */
    Member join(Listener listener);

    /** Like {@link #join(Listener)}, for a member that is asked instead of listened to. */
    default Member join() {
        return join(new Listener() {
            @Override
            public void assigned(int partition, Lease lease) {}

            @Override
            public void withdrawn(int partition, Optional<LeaseLoss> loss) {}
        });
    }

    /** One of those that share the partitions. It is thread-safe. */
    interface Member extends AutoCloseable {

        /**
         * Returns the partitions that this member owns now, as an unmodifiable copy in ascending order. It reads the
         * clock and does no I/O, so it notices a pause at once. A partition that is being withdrawn is not among them.
         *
         * @throws ConfigurationException while the member is refused, for a cause that {@link #join} could not see
         *     because of an outage; it owns nothing, and keeps trying
         */
        Set<Integer> owned();

        /**
         * Returns the lease of a partition, if it is among {@link #owned()}. Closing the lease withdraws the partition,
         * which this member may then be assigned again.
         *
         * @throws ConfigurationException like {@link #owned()}
         * @throws IllegalArgumentException if there is no such partition
         */
        Optional<Lease> lease(int partition);

        /**
         * Withdraws every partition and leaves for good. Each goes to another member once {@link Listener#withdrawn}
         * has returned. This waits up to three seconds for that, except inside the listener. It throws nothing, even if
         * the store is unreachable. Closing twice is harmless.
         */
        @Override
        void close();
    }

    /**
     * Hears of a member's partitions, on the client's callback and listener threads. The calls for one partition
     * alternate and never overlap, while those for different partitions may run at once. Keep them short: start and
     * stop the work here, and do it elsewhere.
     */
    interface Listener {

        /**
         * The member owns a partition, and the lease has its token. If the partition is withdrawn before this returns,
         * the thread is interrupted. If this throws, that is logged, the partition is withdrawn, and the member tries
         * again after a second or more.
         */
        void assigned(int partition, Lease lease);

        /**
         * The member no longer owns a partition. If there is no loss, the next owner starts only after this has
         * returned, and until then the lease is renewed and stays valid, unless you have closed it or {@link #assigned}
         * threw. A member that is cut off hears of the loss before the store can grant the partition to another. What
         * this throws is logged.
         */
        void withdrawn(int partition, Optional<LeaseLoss> loss);
    }
}
