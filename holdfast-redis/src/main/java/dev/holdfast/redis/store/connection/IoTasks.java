package dev.holdfast.redis.store.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.util.concurrent.EventExecutor;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives work to the I/O thread in ways that survive a full heap or a full stack. */
public final class IoTasks {
    private static final Logger log = LoggerFactory.getLogger(IoTasks.class);

    private static final int SPARE_FRAMES = 64;

    private IoTasks() {}

    /** Runs a task at a fixed delay. Netty would end the series at the first throw. */
    public static Future<?> repeat(EventExecutor ioThread, long millis, Runnable task) {
        // Made now: a literal takes memory when it is first used, which would be while the heap is full.
        String message = "A periodic task of the Redis store failed, and will run again";
        Runnable guarded = () -> {
            try {
                task.run();
            } catch (Throwable failure) {
                warn(message, failure);
            }
        };
        return ioThread.scheduleWithFixedDelay(guarded, millis, millis, MILLISECONDS);
    }

    /**
     * Queues a task from a caller's thread. Netty reserves a place in its queue before it fills it, and the I/O thread
     * would spin for ever on one that stayed empty. So a stack that is nearly full must overflow beforehand.
     */
    public static void execute(EventExecutor ioThread, Runnable task) {
        var unused = useStack(SPARE_FRAMES, 1, 2, 3, 4);
        ioThread.execute(task);
    }

    /** Logs if it can, and never throws. */
    @SuppressWarnings("EmptyCatch")
    public static void warn(String message, Throwable failure) {
        try {
            log.warn(message, failure);
        } catch (Throwable noMemoryForThat) {
            // Going on matters more than saying so.
        }
    }

    /** The numbers are needed after the call, which keeps the frames large when they are compiled. */
    private static long useStack(int frames, long a, long b, long c, long d) {
        return frames == 0 ? a : (useStack(frames - 1, b, c, d, a + frames) ^ a) * b + (c ^ d);
    }
}
