package dev.holdfast.torture.history;

/** A name that the workers compete for. Some are awkward on purpose. */
public enum TargetLock {
    LOCK("lock", 1),
    HAND_OFF("hand off:订单", 1),
    MUTEX("}mutex", 1),
    FAIR("fair", 1),
    CROWD("crowd", 1),
    READ_WRITE("read{write", 1000),
    SEMAPHORE("semaphore", 3),
    MULTI_A("multi-a", 1),
    MULTI_B("multi-b", 1),
    MULTI_C("multi-c", 1),
    ELECTION("election", 1),
    JOB("job", 1),
    FENCE("fence", 1),
    PARTITION_0(TargetLock.PARTITIONS + ":partition:0", 1),
    PARTITION_1(TargetLock.PARTITIONS + ":partition:1", 1),
    PARTITION_2(TargetLock.PARTITIONS + ":partition:2", 1),
    PARTITION_3(TargetLock.PARTITIONS + ":partition:3", 1);

    /** The name of the group. Its hash tag keeps the members with the partitions, so a server forgets both or neither. */
    public static final String PARTITIONS = "{shards}";

    private final String lockName;
    private final int capacity;

    TargetLock(String lockName, int capacity) {
        this.lockName = lockName;
        this.capacity = capacity;
    }

    /** Returns the name that Holdfast is given. */
    public String lockName() {
        return lockName;
    }

    /** Tells whether it is a partition, whose lease also ends with that of its member. */
    public boolean isPartition() {
        return lockName.startsWith(PARTITIONS);
    }

    /** Returns the most that its holders may weigh together. A reader or a permit weighs one, a writer all of it. */
    public int capacity() {
        return capacity;
    }
}
