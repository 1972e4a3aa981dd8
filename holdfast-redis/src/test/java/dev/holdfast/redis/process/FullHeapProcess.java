package dev.holdfast.redis.process;

import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A process that fills its heap for half a second, twice, while its leases are renewed. The argument is a URI. */
public final class FullHeapProcess {
    private static final Duration LEASE = ofSeconds(30);
    private static final long FULL_NANOS = ofMillis(500).toNanos();

    private static Object @Nullable [] ballast;

    private FullHeapProcess() {}

    public static void main(String[] args) {
        try (Holdfast client = Holdfast.builder()
                .uri(args[0])
                .leaseTime(LEASE)
                .renewalInterval(ofMillis(50))
                .build()) {
            List<Lease> leases = IntStream.range(0, 50)
                    .mapToObj(i -> resultOf(client.getMutex("n" + i).acquireAsync()))
                    .toList();
            for (int round = 0; round < 2; round++) {
                awaitRenewal(leases);
                fillHeap();
                freeHeap();
            }
            awaitRenewal(leases);
            resultOf(client.getMutex("afterwards").acquireAsync()).close();
            System.out.println("renewed all");
        }
    }

    private static void awaitRenewal(List<Lease> leases) {
        for (Lease lease : leases) {
            Duration last;
            do {
                lease.checkValid();
                last = lease.remaining();
                LockSupport.parkNanos(1_000_000);
            } while (lease.remaining().compareTo(last) <= 0 && last.compareTo(LEASE.minusMillis(600)) < 0);
        }
    }

    static void fillHeap() {
        long fullAt = 0;
        int size = 1 << 16;
        while (fullAt == 0 || System.nanoTime() - fullAt < FULL_NANOS) {
            try {
                Object[] more = new Object[size];
                more[0] = ballast;
                ballast = more;
            } catch (OutOfMemoryError full) {
                fullAt = size == 1 && fullAt == 0 ? System.nanoTime() : fullAt;
                size = size > 16 ? size / 16 : 1;
            }
        }
    }

    static void freeHeap() {
        ballast = null;
    }
}
