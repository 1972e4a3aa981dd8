package dev.holdfast.bench.driver;

import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import dev.holdfast.bench.result.QueueResult;
import dev.holdfast.bench.result.QueueResult.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Queues many asynchronous waiters behind one holder, measures Redis while they wait, and then lets them through. */
public final class QueueRun {
    private static final String NAME = "queue";
    private static final int CLIENTS = 4;
    /** The clients take turns to add this many. Each group has its places before the next asks, so the order is known. */
    private static final int GROUP = 100;

    private static final int PERMITS = 8;
    private static final long REST_MILLIS = 5000;

    private QueueRun() {}

    public static QueueResult measure(String uri, RedisProbe redis, Kind kind, int waiters)
            throws InterruptedException {
        List<Holdfast> clients =
                Stream.generate(() -> Holdfast.connect(uri)).limit(CLIENTS).toList();
        try {
            Lease blocker = clients.get(0).getMutex(NAME).acquire();
            List<CompletableFuture<Long>> tokens = new ArrayList<>();
            while (tokens.size() < waiters) {
                Leasable lock = lockOf(clients.get(tokens.size() / GROUP % CLIENTS), kind);
                for (int i = 0; i < GROUP; i++) {
                    tokens.add(lock.acquireAsync()
                            .thenCompose(lease -> lease.closeAsync().thenApply(closed -> lease.token())));
                }
                redis.awaitPlaces(NAME, tokens.size());
            }
            double cpuBefore = redis.cpuSeconds();
            Thread.sleep(REST_MILLIS);
            double restingCpu = (redis.cpuSeconds() - cpuBefore) * 1000 / REST_MILLIS;

            long start = System.nanoTime();
            blocker.close();
            List<Long> granted = tokens.stream().map(CompletableFuture::join).toList();
            double seconds = (System.nanoTime() - start) / 1e9;
            long outOfOrder = IntStream.range(1, granted.size())
                    .filter(i -> granted.get(i) < granted.get(i - 1))
                    .count();
            return new QueueResult(kind, granted.size(), restingCpu, seconds, (int) outOfOrder);
        } finally {
            clients.forEach(Holdfast::close);
        }
    }

    private static Leasable lockOf(Holdfast client, Kind kind) {
        return switch (kind) {
            case FAIR -> client.getMutex(NAME, LockOptions.defaults().withFairness(true));
            case READER -> client.getReadWriteLock(NAME).readSide();
            case PERMIT -> client.getSemaphore(NAME, PERMITS);
        };
    }
}
