package dev.holdfast.demo.app;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.Mutex;
import java.io.IOException;
import java.time.Duration;

/**
 * Writes the pages of a report that are still missing, one a second. It shows {@code getMutex}, which a {@link Lease}
 * owns. Nothing here renews the lease: Holdfast does, for as long as the process lives.
 */
public final class ReportJob {
    private ReportJob() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        String report = args[0];
        int pages = Integer.parseInt(args[1]);
        try (Holdfast holdfast = ProgramSupport.connect();
                Database database = ProgramSupport.openDatabase()) {
            ProgramSupport.awaitStart();
            try (Lease lease = acquire(holdfast.getMutex(report))) {
                int done = database.read(report);
                System.out.println("has the lock with token " + lease.token());
                System.out.println("finds " + done + " of " + pages + " pages written");
                for (int page = done + 1; page <= pages; page++) {
                    Thread.sleep(1_000); // Writing the page.
                    lease.checkValid(); // Throws if the lock was lost. It costs no I/O.
                    database.write(report, page);
                    System.out.println("writes page " + page);
                }
                System.out.println("releases the lock");
            }
        }
    }

    // A plain acquire() would do. The timed form is here to show what a refusal tells.
    private static Lease acquire(Mutex mutex) throws InterruptedException {
        while (true) {
            try {
                return mutex.acquire(Duration.ofMillis(1_500));
            } catch (LockTimeoutException busy) {
                busy.holder().ifPresent(holder -> System.out.println("still waits: " + describe(holder)));
            }
        }
    }

    private static String describe(LockHolder holder) {
        return holder.clientName().orElse("someone") + " holds it"
                + holder.remaining()
                        .map(left -> ", with " + left.toMillis() + " ms of lease left")
                        .orElse("");
    }
}
