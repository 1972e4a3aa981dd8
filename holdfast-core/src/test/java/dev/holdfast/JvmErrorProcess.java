package dev.holdfast;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Fills its own heap or stack while it uses locks, and then prints what works. {@link JvmErrorTest} runs it. */
final class JvmErrorProcess {
    private static List<long[]> ballast = new ArrayList<>();

    private JvmErrorProcess() {}

    public static void main(String[] arguments) throws Exception {
        try (Holdfast holdfast = Holdfast.builder()
                .uri("memory:")
                .leaseTime(Duration.ofSeconds(1))
                .build()) {
            if (arguments[0].equals("heap")) {
                fillTheHeap(holdfast);
            } else {
                overflowTheStack(holdfast);
            }
            Lease fresh = holdfast.getMutex("name")
                    .acquireAsync(Duration.ofSeconds(10))
                    .get(20, TimeUnit.SECONDS);
            CompletableFuture<LeaseLoss> loss = new CompletableFuture<>();
            holdfast.getMutex("fixed", LockOptions.defaults().withFixedLease(Duration.ofMillis(1500)))
                    .acquire()
                    .onLost(loss::complete);
            System.out.println("told: " + loss.get(20, TimeUnit.SECONDS).reason());
            System.out.println("renewed: " + fresh.isValid());
        }
    }

    private static void fillTheHeap(Holdfast holdfast) throws Exception {
        List<Lease> leases = new ArrayList<>();
        AtomicInteger told = new AtomicInteger();
        for (int i = 0; i < 200; i++) {
            leases.add(holdfast.getMutex("held" + i).acquire());
            leases.get(i).onLost(loss -> told.incrementAndGet());
        }
        long start = System.nanoTime();
        long fullSince = 0;
        for (int size = 1 << 16; fullSince == 0 || System.nanoTime() - fullSince < 500_000_000L; ) {
            try {
                ballast.add(new long[size]);
            } catch (OutOfMemoryError full) {
                size /= 16;
                fullSince = size == 0 && fullSince == 0 ? System.nanoTime() : fullSince;
            }
        }
        ballast = List.of();
        long limit = System.nanoTime() - start + 20_000_000_000L;
        // Each lease is still held, or its holder hears.
        while (leases.stream().filter(Lease::isValid).count() + told.get() != leases.size()) {
            if (System.nanoTime() - start > limit) {
                throw new AssertionError("Only " + told + " holders were told");
            }
            LockSupport.parkNanos(10_000_000);
        }
    }

    /** The very first call comes at the end of the stack, where no class can be initialised. */
    private static void overflowTheStack(Holdfast holdfast) throws Exception {
        DistributedLock lock = holdfast.getLock("name");
        CompletableFuture<Boolean> surfaced = new CompletableFuture<>();
        Runnable dives = () -> {
            for (int round = 0; round < 10; round++) {
                dive(lock, new int[] {200});
            }
            while (lock.isHeldByCurrentThread()) {
                lock.unlock();
            }
            surfaced.complete(true);
            // A thread that ended would free its lock by that alone.
            new Semaphore(0).acquireUninterruptibly();
        };
        Thread diver = new Thread(null, dives, "diver", 256 * 1024);
        diver.setDaemon(true);
        diver.start();
        surfaced.get(40, TimeUnit.SECONDS);
    }

    @SuppressWarnings({"InfiniteRecursion", "LockNotBeforeTry"}) // The overflow is the point.
    private static void dive(DistributedLock lock, int[] triesLeft) {
        try {
            dive(lock, triesLeft);
        } catch (StackOverflowError expected) {
            // The end of the stack has been found.
        }
        if (triesLeft[0]-- > 0) {
            lock.lock();
            lock.unlock();
        }
    }
}
