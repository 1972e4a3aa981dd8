package dev.holdfast.bench.workload;

import java.util.List;

/** A closed loop of cycles: each worker locks, works, unlocks and starts again. */
public enum Workload {
    SALE("sale", 4, 16, LockPattern.ONE_NAME_SLEEPING, "4 clients x 16 threads, one name, held for 2 ms"),
    FLEET("fleet", 16, 1, LockPattern.ONE_NAME_SLEEPING, "16 clients x 1 thread, one name, held for 2 ms"),
    REQUEST("request", 1, 1, LockPattern.NEW_NAMES, "1 thread, a new name each cycle"),
    SOLO("solo", 1, 1, LockPattern.NEW_NAMES, "1 thread, a new name each cycle"),
    SPREAD("spread", 1, 64, LockPattern.NEW_NAMES, "64 threads, all names different"),
    HOT("hot", 4, 16, LockPattern.ONE_NAME, "4 clients x 16 threads, one name, 20 µs of work"),
    RELAY("relay", 16, 1, LockPattern.ONE_NAME, "16 clients x 1 thread, one name, 20 µs of work"),
    READ_WRITE("read-write", 4, 16, LockPattern.READ_MOSTLY, "4 clients x 16 threads, one name, 9 reads to a write"),
    SEMAPHORE("semaphore", 4, 16, LockPattern.PERMITS, "4 clients x 16 threads, 8 permits"),
    FEW_CLIENTS("16 clients", 16, 1, LockPattern.ONE_MUTEX, "16 clients x 1 thread"),
    MANY_CLIENTS("160 clients", 160, 1, LockPattern.ONE_MUTEX, "160 clients x 1 thread"),
    FEW_WAITERS("16 waiters", 1, 16, LockPattern.ONE_NAME_ASYNC, "1 client x 16 asynchronous waiters"),
    MANY_WAITERS("10,000 waiters", 1, 10_000, LockPattern.ONE_NAME_ASYNC, "1 client x 10,000 asynchronous waiters");

    /** Those of a service, which run only with the added round trip. */
    public static final List<Workload> SERVICE = List.of(SALE, FLEET, REQUEST);
    /** The tight loops on which the subjects are compared. */
    public static final List<Workload> COMPARED = List.of(SOLO, SPREAD, HOT, RELAY);

    /** Those in which a name has several holders. */
    public static final List<Workload> SHARED = List.of(READ_WRITE, SEMAPHORE);

    /** Those that show whether a hand-off costs more as the queue grows. */
    public static final List<Workload> HAND_OFFS = List.of(FEW_CLIENTS, MANY_CLIENTS, FEW_WAITERS, MANY_WAITERS);

    private final String id;
    private final int clients;
    private final int workersPerClient;
    private final LockPattern pattern;
    private final String description;

    Workload(String id, int clients, int workersPerClient, LockPattern pattern, String description) {
        this.id = id;
        this.clients = clients;
        this.workersPerClient = workersPerClient;
        this.pattern = pattern;
        this.description = description;
    }

    public String id() {
        return id;
    }

    public int clients() {
        return clients;
    }

    public int workersPerClient() {
        return workersPerClient;
    }

    public LockPattern pattern() {
        return pattern;
    }

    public String description() {
        return description;
    }

    public boolean isContended() {
        return pattern != LockPattern.NEW_NAMES;
    }
}
