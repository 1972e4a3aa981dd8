package dev.holdfast.bench.driver;

import dev.holdfast.bench.driver.MeasurementWindow.Phase;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** Cycles and waits. Each thread has its own, so that counting adds no contention. */
final class CycleCounter {
    private final Histogram waits = new Histogram(TimeUnit.HOURS.toNanos(1), 2);
    private long cycles;
    private int stuck;

    /**
     * Notes a grant. A wait that the window's end cuts across is no cycle of the window, but counts in full among the
     * waits: a starved worker has no other.
     */
    synchronized void granted(Phase phase, long waitNanos) {
        if (phase == Phase.OPEN) {
            cycles++;
        }
        if (phase != Phase.LEAD_IN) {
            waits.recordValue(waitNanos);
        }
    }

    /** Notes a cycle that never ended, by how long it has lasted so far. */
    synchronized void neverEnded(long nanos) {
        stuck++;
        waits.recordValue(nanos);
    }

    synchronized void addTo(CycleCounter total) {
        total.waits.add(waits);
        total.cycles += cycles;
        total.stuck += stuck;
    }

    synchronized long cycles() {
        return cycles;
    }

    synchronized int stuck() {
        return stuck;
    }

    synchronized double waitMicros(double percentile) {
        return waits.getValueAtPercentile(percentile) / 1e3;
    }
}
