package dev.holdfast.torture.client;

import java.nio.file.Path;

/**
 * The resource that a lock protects: a number and the highest token seen, as in the SQL recipe of the safety page. A
 * change writes both to a new cell of a ring, and then swings one pointer.
 */
final class FencedCounter {
    static final long REFUSED = -1;

    private static final int CELLS = 16_384;
    private static final int CURRENT = 0;
    private static final int ALLOCATED = 1;

    private final SharedLongs longs;

    FencedCounter(Path file) {
        longs = new SharedLongs(file, 2 + 2 * CELLS);
    }

    /** Stamps the counter with a token and reads it. {@link #REFUSED} means that a higher token has been there. */
    long read(long token) {
        while (true) {
            long cell = longs.get(CURRENT);
            long value = longs.get(indexOf(cell) + 1);
            if (longs.get(indexOf(cell)) > token) {
                return REFUSED;
            } else if (replace(cell, token, value)) {
                return value;
            }
        }
    }

    /** Writes a value, if the stamp is still this token. */
    boolean write(long token, long value) {
        while (true) {
            long cell = longs.get(CURRENT);
            if (longs.get(indexOf(cell)) != token) {
                return false;
            } else if (replace(cell, token, value)) {
                return true;
            }
        }
    }

    private boolean replace(long old, long token, long value) {
        long cell = longs.increment(ALLOCATED);
        longs.set(indexOf(cell), token);
        longs.set(indexOf(cell) + 1, value);
        return longs.compareAndSet(CURRENT, old, cell);
    }

    private static int indexOf(long cell) {
        return 2 + 2 * (int) (cell % CELLS);
    }
}
