package dev.holdfast.redis.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockOptions;
import dev.holdfast.testkit.process.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;

/** A process that takes a lock, and then obeys "check" and "unlock". Arguments: URI, lease time, name. */
public final class LockProcess {

    private LockProcess() {}

    @SuppressWarnings("LockNotBeforeTry")
    public static void main(String[] args) throws IOException {
        try (Holdfast client = Holdfast.builder()
                .uri(args[0])
                .leaseTime(Duration.parse(args[1]))
                .build()) {
            // Loads the classes, which on a slow machine could take much of a short lease.
            client.getMutex("warm-up", LockOptions.defaults().withLeaseTime(ofSeconds(30)))
                    .acquireAsync()
                    .join()
                    .close();

            DistributedLock lock = client.getLock(args[2]);
            lock.lock();
            Lease lease = lock.currentLease();
            lease.onLost(loss -> System.out.println("lost " + loss.reason()));
            System.out.println("locked " + lease.token());

            BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            while ("check".equals(orders.readLine())) {
                System.out.println("valid " + lease.isValid());
            }
            try {
                lock.unlock();
                System.out.println("unlock returned");
            } catch (LeaseLostException e) {
                System.out.println("unlock threw " + e.loss().reason());
            }
        }
    }

    /** Waits until the child holds the lock, and returns its token. */
    public static long awaitToken(ChildJvm child) throws InterruptedException {
        return Long.parseLong(child.awaitLine("locked ").substring("locked ".length()));
    }
}
