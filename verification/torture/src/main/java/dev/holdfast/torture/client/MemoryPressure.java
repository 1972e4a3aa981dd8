package dev.holdfast.torture.client;

import dev.holdfast.torture.history.OutOfMemory;
import dev.holdfast.torture.history.TimeSpan;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Keeps this JVM's heap full for a time, so that {@link OutOfMemoryError} is thrown on any thread that allocates. */
public final class MemoryPressure {
    /** The order to a client. The time in milliseconds and a seed follow, after a space each. */
    public static final String ORDER = "fill";
    /** What the client prints when its heap is free again. */
    public static final String ANSWER = "freed";

    private static final int LARGEST_BLOCK = 256 * 1024;
    private static final int SMALLEST_BLOCK = 64;
    private static final int MOST_ROOM = 64 * 1024;
    private static final int STEP_MILLIS = 25;

    private @Nullable Block ballast;

    private MemoryPressure() {}

    /** Fills the heap, and frees it this long after it was first full. */
    public static void apply(long millis, long seed) throws InterruptedException {
        // Loads what the other threads are about to need, while that is possible.
        OutOfMemory.pauseOrThrow(new OutOfMemoryError());
        MemoryPressure pressure = new MemoryPressure();
        try {
            pressure.hold(millis, new Random(seed));
        } finally {
            pressure.ballast = null;
        }
    }

    private void hold(long millis, Random random) throws InterruptedException {
        fill(LARGEST_BLOCK);
        long start = System.nanoTime();
        while (System.nanoTime() - start < millis * TimeSpan.MILLI) {
            Thread.sleep(STEP_MILLIS);
            // A little room now and then lets operations begin, and so fail in their middle too.
            for (int room = random.nextInt(MOST_ROOM); room > 0 && ballast != null; ) {
                room -= ballast.bytes.length;
                ballast = ballast.previous;
            }
            Thread.sleep(STEP_MILLIS);
            fill(SMALLEST_BLOCK);
        }
    }

    private void fill(int firstBlock) {
        for (int size = firstBlock; size >= SMALLEST_BLOCK; ) {
            try {
                ballast = new Block(new byte[size], ballast);
            } catch (OutOfMemoryError full) {
                size /= 64;
            }
        }
    }

    /** Bytes, which the collector need not scan: slow collections would make this fault a mere freeze. */
    private static final class Block {
        final byte[] bytes;
        final @Nullable Block previous;

        Block(byte[] bytes, @Nullable Block previous) {
            this.bytes = bytes;
            this.previous = previous;
        }
    }
}
