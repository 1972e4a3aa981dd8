package dev.holdfast.engine.history;

import dev.holdfast.util.Scheduler;
import java.time.Instant;

/**
 * What to add to the client's monotonic clock to get the store's. The store reads its clock between a request and the
 * reply, which bounds the offset. Each reply moves it into those bounds, so it is soon as exact as the quickest round
 * trip, and follows a clock that drifts or steps. Only the recorder's thread may use it.
 */
final class ClockOffset {
    private final Scheduler scheduler;
    private boolean known;
    private long offset;

    ClockOffset(Scheduler scheduler) {
        this.scheduler = scheduler;
        offset = toOwnWallClock();
    }

    /** Returns the offset in microseconds. Until the store has answered, it leads to this machine's wall clock. */
    long micros() {
        if (!known) {
            long wall = toOwnWallClock();
            // Only a step is followed, so that both events of a lease give the same time for its start.
            offset = Math.abs(wall - offset) > 100_000 ? wall : offset;
        }
        return offset;
    }

    void observed(long sentNanos, long answeredNanos, long storeMicros) {
        long least = storeMicros - answeredNanos / 1000;
        long most = storeMicros - sentNanos / 1000;
        // A first request may have had to connect, so its reply is the better guide.
        offset = known ? Math.max(least, Math.min(offset, most)) : least;
        known = true;
    }

    private long toOwnWallClock() {
        return HoldRecord.micros(Instant.now()) - scheduler.now() / 1000;
    }
}
