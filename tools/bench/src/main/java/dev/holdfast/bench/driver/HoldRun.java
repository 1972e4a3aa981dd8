package dev.holdfast.bench.driver;

import dev.holdfast.bench.result.HoldResult;
import dev.holdfast.bench.subject.HoldingClient;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Takes many locks as fast as 50 threads can, holds them for three leases, and counts and weighs what is left. */
public final class HoldRun<H> {
    public static final int LEASES = 3;
    private static final int RENEWALS_PER_LEASE = 3;
    private static final int THREADS = 50;
    private static final String PREFIX = "held:";

    /** One executor for each thread, because only its owner can ask a lock whether it is still held. */
    private final List<ExecutorService> owners = new ArrayList<>();

    private final List<List<H>> handles = new ArrayList<>();
    private final HoldingClient<H> holdingClient;
    private final ServerProbe server;
    private final int locks;

    private HoldRun(HoldingClient<H> holdingClient, ServerProbe server, int locks) {
        this.holdingClient = holdingClient;
        this.server = server;
        this.locks = locks;
        for (int i = 0; i < THREADS; i++) {
            owners.add(Executors.newSingleThreadExecutor());
            // At full size before the first weighing, so that the lists are not charged to the library.
            handles.add(new ArrayList<>(locks / THREADS + 1));
        }
    }

    /** Runs it, and closes the client. */
    public static <H> HoldResult measure(HoldingClient<H> holdingClient, ServerProbe server, int locks, Duration lease)
            throws InterruptedException {
        HoldRun<H> run = new HoldRun<>(holdingClient, server, locks);
        try (holdingClient) {
            return run.hold(lease);
        } finally {
            run.owners.forEach(ExecutorService::shutdownNow);
            Reference.reachabilityFence(run.handles);
        }
    }

    private HoldResult hold(Duration lease) throws InterruptedException {
        sumOverOwners(owner -> 0);
        // The second collection takes what the clients of earlier runs left to their cleaners.
        System.gc();
        Thread.sleep(200);
        long empty = heapAfterGc();

        long start = System.nanoTime();
        int taken = sumOverOwners(this::take);
        double seconds = (System.nanoTime() - start) / 1e9;
        // Weighed twice: a library forgets the locks that lapse, and may allocate more once it renews.
        long full = heapAfterGc();
        double cpuBefore = cpuSeconds();
        Thread.sleep(lease.multipliedBy(LEASES).toMillis());
        double renewalMicros = (cpuSeconds() - cpuBefore) * 1e6 / taken / (LEASES * RENEWALS_PER_LEASE);

        int lapsed = taken - server.countNumbered(PREFIX);
        OptionalInt invalid = holdingClient
                .validity()
                .map(valid -> OptionalInt.of(sumOverOwners(owner -> countInvalid(owner, valid))))
                .orElseGet(OptionalInt::empty);
        full = Math.max(full, heapAfterGc());
        return new HoldResult(taken, lease, seconds, renewalMicros, (double) (full - empty) / taken, lapsed, invalid);
    }

    private double cpuSeconds() {
        Duration own = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
        return own.toNanos() / 1e9 + server.cpuSeconds();
    }

    private int take(int owner) {
        List<H> mine = handles.get(owner);
        for (int number = owner; number < locks; number += THREADS) {
            mine.add(holdingClient.take(PREFIX + number));
        }
        return mine.size();
    }

    private int countInvalid(int owner, Predicate<H> valid) {
        return (int) handles.get(owner).stream().filter(valid.negate()).count();
    }

    private int sumOverOwners(IntUnaryOperator task) {
        List<CompletableFuture<Integer>> results = IntStream.range(0, THREADS)
                .mapToObj(owner -> CompletableFuture.supplyAsync(() -> task.applyAsInt(owner), owners.get(owner)))
                .toList();
        return results.stream().mapToInt(CompletableFuture::join).sum();
    }

    private static long heapAfterGc() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
