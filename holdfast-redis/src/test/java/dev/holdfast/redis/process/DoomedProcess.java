package dev.holdfast.redis.process;

import static java.time.Duration.ofSeconds;

import dev.holdfast.Holdfast;
import dev.holdfast.LockOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;

/** A process that takes one of everything, says "ready" and waits to be killed. Argument: URI. */
public final class DoomedProcess {
    public static final Duration LEASE = ofSeconds(3);
    public static final int FAIR_WAITERS = 100;
    public static final int PERMITS = 3;
    public static final Instant TICK = Instant.parse("2030-01-01T12:00:00Z");

    private DoomedProcess() {}

    public static void main(String[] args) throws InterruptedException {
        Holdfast client = Holdfast.builder().uri(args[0]).leaseTime(LEASE).build();
        // Loads the classes, which on a slow machine could take much of a short lease.
        client.getMutex("warm-up", LockOptions.defaults().withLeaseTime(ofSeconds(30)))
                .acquire()
                .close();

        for (int i = 0; i < FAIR_WAITERS; i++) {
            var unused = client.getMutex("fair", LockOptions.defaults().withFairness(true))
                    .acquireAsync();
        }
        client.getReadWriteLock("read").readSide().acquire();
        client.getSemaphore("permits", PERMITS).permits(2).acquire();
        client.getMultiLock("x", "y").acquire();
        client.getElection("election").join().awaitLeadership();
        client.getJob("job").run(TICK, ofSeconds(30), lease -> {
            System.out.println("ready");
            new CountDownLatch(1).await();
        });
    }
}
