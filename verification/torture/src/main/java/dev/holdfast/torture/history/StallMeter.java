package dev.holdfast.torture.history;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Records when a process does not get to run, so that a busy machine is not mistaken for a late client. A sleep that
 * overruns shows a freeze or a collection. A thread that is busy but starved shows only in the kernel's statistics.
 */
public final class StallMeter implements Runnable {
    /** How much later than it happened a stall may be placed. */
    public static final long LAG = 200 * TimeSpan.MILLI;

    private static final long TICK = 10 * TimeSpan.MILLI;
    private static final long NOTABLE = 30 * TimeSpan.MILLI;
    private static final File THREADS = new File("/proc/self/task");

    private final LineWriter journal;
    private final boolean everyThread;
    private Map<String, Long> waited = Map.of();

    StallMeter(LineWriter journal, boolean everyThread) {
        this.journal = journal;
        this.everyThread = everyThread;
        // Loads the classes that a scan needs, which a full heap would break for good.
        var unused = longestWaitOrZero();
    }

    @Override
    public void run() {
        long before = System.nanoTime();
        long scanned = before;
        try {
            while (true) {
                Thread.sleep(TICK / TimeSpan.MILLI);
                long now = System.nanoTime();
                long stalled = now - before - TICK;
                if (everyThread && now - scanned > LAG) {
                    stalled = Math.max(stalled, Math.min(longestWaitOrZero(), now - scanned));
                    scanned = now;
                }
                if (stalled > NOTABLE) {
                    journal.start(now, Event.STALLED).number(now - stalled).write();
                }
                before = now;
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** The meter must outlive a full heap, in which the statistics cannot be read. */
    private long longestWaitOrZero() {
        try {
            return longestWaitForAProcessor();
        } catch (RuntimeException | Error e) {
            if (!OutOfMemory.caused(e)) {
                throw e;
            }
            return 0;
        }
    }

    /** Returns the most that any one thread has waited since the last call, or zero where the system does not tell. */
    private long longestWaitForAProcessor() {
        String[] threads = THREADS.list();
        Map<String, Long> totals = new HashMap<>();
        long longest = 0;
        for (String thread : threads == null ? new String[0] : threads) {
            try {
                String statistics = Files.readString(Path.of(THREADS.getPath(), thread, "schedstat"));
                long total =
                        Long.parseLong(Splitter.on(' ').splitToList(statistics).get(1));
                totals.put(thread, total);
                longest = Math.max(longest, total - waited.getOrDefault(thread, 0L));
            } catch (IOException ignored) {
                // The thread has ended.
            }
        }
        waited = totals;
        return longest;
    }
}
