package dev.holdfast.redis.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** A process that uses 200,000 names once each. After each round it prints its live heap and waits for a line. */
public final class ManyNamesProcess {
    public static final int ROUNDS = 10;

    /** Many, because requests that are ready together share a round trip. */
    private static final int THREADS = 200;

    private static final int NAMES_PER_TASK = 200_000 / ROUNDS / THREADS;

    private ManyNamesProcess() {}

    public static void main(String[] args) throws Exception {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        AtomicInteger serials = new AtomicInteger();
        // The same threads throughout, so that what a thread remembers of its locks counts too.
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        try (Holdfast client = Holdfast.connect(args[0])) {
            List<Callable<Boolean>> tasks = Collections.nCopies(THREADS, () -> useNames(client, serials));
            for (int round = 0; round < ROUNDS; round++) {
                for (Future<Boolean> task : pool.invokeAll(tasks)) {
                    task.get();
                }
                System.gc();
                System.out.println("heap " + liveHeap());
                orders.readLine();
            }
        } finally {
            pool.shutdownNow();
        }
    }

    @SuppressWarnings("LockNotBeforeTry")
    private static boolean useNames(Holdfast client, AtomicInteger serials) throws InterruptedException {
        for (int i = 0; i < NAMES_PER_TASK; i += 2) {
            client.getMutex("name:" + serials.incrementAndGet()).acquire().close();
            DistributedLock lock = client.getLock("name:" + serials.incrementAndGet());
            lock.lock();
            lock.unlock();
        }
        return true;
    }

    private static long liveHeap() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }
}
