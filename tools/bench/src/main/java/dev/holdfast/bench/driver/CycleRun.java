package dev.holdfast.bench.driver;

import dev.holdfast.bench.driver.MeasurementWindow.Phase;
import dev.holdfast.bench.result.CycleResult;
import dev.holdfast.bench.subject.HoldfastClient;
import dev.holdfast.bench.subject.LockClient;
import dev.holdfast.bench.subject.NamedLock;
import dev.holdfast.bench.subject.SharingClient;
import dev.holdfast.bench.workload.LockPattern;
import dev.holdfast.bench.workload.Workload;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.DoubleSupplier;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One window of one workload: connect, lead in, measure, let the waits in progress end, and close. */
public final class CycleRun {
    private static final Duration DRAIN_LIMIT = Duration.ofSeconds(10);
    private static final long SLEEP_NANOS = 2_000_000;
    private static final int PERMITS = 8;
    private static final int CYCLES_PER_WRITE = 10;

    private final MeasurementWindow window = new MeasurementWindow();
    private final CriticalSection section = new CriticalSection();
    /** Differs between runs, so that a lock left by one cannot block the next. */
    private final String name = "b" + ThreadLocalRandom.current().nextInt(100_000, 1_000_000);

    private final Workload workload;
    private final Supplier<LockClient> connect;
    private final DoubleSupplier serverCpuSeconds;

    public CycleRun(Workload workload, Supplier<LockClient> connect, DoubleSupplier serverCpuSeconds) {
        this.workload = workload;
        this.connect = connect;
        this.serverCpuSeconds = serverCpuSeconds;
    }

    /**
     * Runs the window.
     *
     * @throws ExclusionViolation as soon as two workers hold the lock, measured or not
     */
    public CycleResult measure(Duration leadIn, Duration length) throws InterruptedException {
        try (Clients clients = new Clients(workload.clients(), connect)) {
            List<List<Worker>> workers = IntStream.range(0, workload.clients())
                    .mapToObj(index -> workers(clients.get(index), index))
                    .toList();
            try {
                workers.forEach(ofClient -> ofClient.forEach(Worker::start));
                window.pass(leadIn);
                return measure(workers, length);
            } finally {
                window.enter(Phase.CLOSED);
            }
        }
    }

    private CycleResult measure(List<List<Worker>> workers, Duration length) throws InterruptedException {
        long compiledBefore = compileMillis();
        double cpuBefore = serverCpuSeconds.getAsDouble();
        long start = System.nanoTime();
        long sleptBefore = section.sleptNanos();
        window.enter(Phase.OPEN);
        window.pass(length);
        double cpu = serverCpuSeconds.getAsDouble() - cpuBefore;
        window.enter(Phase.CLOSED);
        long slept = section.sleptNanos() - sleptBefore;
        long end = System.nanoTime();
        long compiled = compileMillis() - compiledBefore;

        CycleCounter total = new CycleCounter();
        long leastServed = Long.MAX_VALUE;
        for (List<Worker> ofClient : workers) {
            long before = total.cycles();
            for (Worker worker : ofClient) {
                worker.finish(end + DRAIN_LIMIT.toNanos()).addTo(total);
            }
            leastServed = Math.min(leastServed, total.cycles() - before);
        }
        window.throwIfFailed();
        long cycles = total.cycles();
        return new CycleResult(
                cycles * 1e9 / (end - start),
                (double) slept / (end - start),
                total.waitMicros(50),
                total.waitMicros(99),
                total.waitMicros(100),
                cpu * 1e6 / Math.max(cycles, 1),
                (double) leastServed * workers.size() / Math.max(cycles, 1),
                total.stuck(),
                compiled);
    }

    private List<Worker> workers(LockClient client, int clientIndex) {
        if (workload.pattern() == LockPattern.ONE_NAME_ASYNC) {
            HoldfastClient holdfast = (HoldfastClient) client;
            return List.of(new AsyncWorker(window, holdfast.getMutex(name), workload.workersPerClient(), section::run));
        }
        return IntStream.range(0, workload.workersPerClient())
                .mapToObj(i -> worker(client, name + ":" + clientIndex + ":" + i + ":", i))
                .toList();
    }

    private Worker worker(LockClient client, String ownPrefix, int index) {
        return switch (workload.pattern()) {
            case NEW_NAMES -> new ThreadWorker(window, cycle -> client.getLock(ownPrefix + cycle), cycle -> {});
            case ONE_NAME_SLEEPING -> {
                NamedLock lock = client.getLock(name);
                yield new ThreadWorker(window, cycle -> lock, cycle -> section.sleep(SLEEP_NANOS), SLEEP_NANOS);
            }
            case READ_MOSTLY -> readingMostly(((SharingClient) client).getReadWriteLock(name), index);
            case PERMITS -> among(PERMITS, ((SharingClient) client).getPermit(name, PERMITS));
            case ONE_MUTEX -> among(1, ((HoldfastClient) client).getMutexAsLock(name));
            default -> among(1, client.getLock(name));
        };
    }

    private Worker among(int allowed, NamedLock lock) {
        return new ThreadWorker(window, cycle -> lock, cycle -> section.runAmong(allowed));
    }

    private Worker readingMostly(ReadWriteLock lock, int offset) {
        NamedLock read = NamedLock.of(lock.readLock());
        NamedLock write = NamedLock.of(lock.writeLock());
        LongPredicate writes = cycle -> (cycle + offset) % CYCLES_PER_WRITE == 0;
        return new ThreadWorker(window, cycle -> writes.test(cycle) ? write : read, cycle -> {
            if (writes.test(cycle)) {
                section.run();
            } else {
                section.runAsReader();
            }
        });
    }

    private static long compileMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }
}
