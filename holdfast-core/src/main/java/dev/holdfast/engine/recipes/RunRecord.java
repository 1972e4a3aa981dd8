package dev.holdfast.engine.recipes;

import dev.holdfast.spi.Mark;
import java.util.Optional;

/**
 * What a job's mark says: the latest tick that was started, and by which lease unless that run is over. The tick has
 * the high bits and "over" is the highest state, so that the mark only ever rises.
 *
 * @param tick in milliseconds since 1970, or -1 if there is no record
 * @param state {@link #OVER}, or what the runner's token leaves when divided by that
 */
record RunRecord(long tick, int state) {
    private static final int STATE_BITS = 10;
    private static final int OVER = (1 << STATE_BITS) - 1;

    /** The mark of a key that is done. It reads as the earliest tick, over. */
    static final long ONCE = OVER;

    static RunRecord of(Optional<Mark> mark) {
        return mark.map(RunRecord::of).orElse(over(-1));
    }

    static RunRecord of(Mark mark) {
        return new RunRecord(mark.value() >> STATE_BITS, (int) (mark.value() & OVER));
    }

    static RunRecord started(long tick, long token) {
        return new RunRecord(tick, Math.floorMod(token, OVER));
    }

    static RunRecord over(long tick) {
        return new RunRecord(tick, OVER);
    }

    long mark() {
        return tick << STATE_BITS | state;
    }

    boolean isOver() {
        return state == OVER;
    }

    /** Tells whether nothing is left to do, or to wait for, for this tick. */
    boolean settles(long other) {
        return tick > other || (tick == other && isOver());
    }
}
