package dev.holdfast.bench.subject;

import dev.holdfast.LockOptions;
import java.time.Duration;

/** A lock under measurement. Only the tuned ones and those with history are not on their default settings. */
public enum Subject {
    HOLDFAST("holdfast", "Holdfast"),
    HOLDFAST_HISTORY("holdfast-history", "Holdfast with history"),
    HOLDFAST_FAIR("holdfast-fair", "Holdfast fair"),
    HOLDFAST_TUNED("holdfast-tuned", "Holdfast tuned"),
    HOLDFAST_FAIR_TUNED("holdfast-fair-tuned", "Holdfast fair tuned"),
    REDISSON("redisson", "Redisson"),
    REDISSON_FAIR("redisson-fair", "Redisson fair"),
    REDISSON_FENCED("redisson-fenced", "Redisson fenced"),
    SPRING_SPIN("spring-spin", "Spring spin"),
    SPRING_PUBSUB("spring-pubsub", "Spring pub/sub"),
    FLOOR("floor", "Floor"),
    HOLDFAST_SHARED("holdfast-shared", "Holdfast shared"),
    REDISSON_SHARED("redisson-shared", "Redisson shared"),
    HOLDFAST_ZOOKEEPER("holdfast-zookeeper", "Holdfast on ZooKeeper"),
    CURATOR("curator", "Curator"),
    HOLDFAST_POSTGRESQL("holdfast-postgresql", "Holdfast on PostgreSQL"),
    HOLDFAST_POSTGRESQL_HISTORY("holdfast-postgresql-history", "Holdfast on PostgreSQL with history"),
    SPRING_JDBC("spring-jdbc", "Spring JDBC"),
    SHEDLOCK("shedlock", "ShedLock"),
    FENCED("fenced", "Fenced transaction"),
    FOR_UPDATE("for-update", "SELECT FOR UPDATE");

    private static final String TUNING = "?handoff=direct&release=background";

    private final String id;
    private final String label;

    Subject(String id, String label) {
        this.id = id;
        this.label = label;
    }

    /** Returns the spelling of the command line. */
    public String id() {
        return id;
    }

    public String label() {
        return label;
    }

    /** Tells whether it can wait for a busy lock. */
    public boolean canWait() {
        return this != FLOOR;
    }

    /** Tells whether it stands for a library's read-write lock and semaphore, in place of its lock. */
    public boolean shares() {
        return this == HOLDFAST_SHARED || this == REDISSON_SHARED;
    }

    /** Tells whether it runs on ZooKeeper, and not on Redis. */
    public boolean usesZooKeeper() {
        return this == HOLDFAST_ZOOKEEPER || this == CURATOR;
    }

    /** Tells whether it runs on PostgreSQL. */
    public boolean usesSql() {
        return compareTo(HOLDFAST_POSTGRESQL) >= 0;
    }

    /** Tells whether it shows the cost of the history, and so runs only when it is asked for. */
    public boolean recordsHistory() {
        return this == HOLDFAST_HISTORY || this == HOLDFAST_POSTGRESQL_HISTORY;
    }

    /** Tells whether its cycle is a whole transaction, and not a lock and an unlock. */
    public boolean isTransaction() {
        return this == FENCED || this == FOR_UPDATE;
    }

    /** Returns the kind of Holdfast that it is compared with, which for those is themselves. */
    public Subject counterpart() {
        if (usesSql() && !recordsHistory()) {
            return isTransaction() ? FENCED : HOLDFAST_POSTGRESQL;
        }
        if (usesZooKeeper()) {
            return HOLDFAST_ZOOKEEPER;
        }
        return shares() ? HOLDFAST_SHARED : isHoldfast() ? this : HOLDFAST;
    }

    public boolean isHoldfast() {
        return id.startsWith("holdfast");
    }

    /** Tells whether it has a {@link #holdingClient}. */
    public boolean canKeep() {
        return this == HOLDFAST || this == REDISSON || this == HOLDFAST_POSTGRESQL;
    }

    public LockClient connect(String uri) {
        return switch (this) {
            case HOLDFAST, HOLDFAST_SHARED, HOLDFAST_ZOOKEEPER, HOLDFAST_POSTGRESQL ->
                new HoldfastClient(uri, LockOptions.defaults());
            case HOLDFAST_FAIR -> new HoldfastClient(uri, LockOptions.defaults().withFairness(true));
            case HOLDFAST_HISTORY, HOLDFAST_POSTGRESQL_HISTORY ->
                HOLDFAST.connect(uri + (uri.contains("?") ? "&" : "?") + "history=24h");
            case HOLDFAST_TUNED -> HOLDFAST.connect(uri + TUNING);
            case HOLDFAST_FAIR_TUNED -> HOLDFAST_FAIR.connect(uri + TUNING);
            case REDISSON, REDISSON_SHARED -> RedissonLocks.plain(uri);
            case REDISSON_FAIR -> RedissonLocks.fair(uri);
            case REDISSON_FENCED -> RedissonLocks.fenced(uri);
            case SPRING_SPIN -> SpringLocks.spin(uri);
            case SPRING_PUBSUB -> SpringLocks.pubSub(uri);
            case FLOOR -> new MinimalRedisLock(uri);
            case CURATOR -> new CuratorLocks(uri);
            case SPRING_JDBC, SHEDLOCK, FENCED, FOR_UPDATE -> new SqlLocks(this, uri);
        };
    }

    /** Connects a client that renews its locks on a lease of this length. */
    public HoldingClient<?> holdingClient(String uri, Duration lease) {
        return switch (this) {
            case HOLDFAST, HOLDFAST_POSTGRESQL -> new HoldfastClient(uri, lease);
            case REDISSON -> RedissonLocks.plain(uri, lease);
            default -> throw new IllegalArgumentException(label + " is not measured on held locks");
        };
    }
}
