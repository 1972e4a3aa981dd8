package dev.holdfast.bench.driver;

import dev.holdfast.bench.driver.MeasurementWindow.Phase;
import dev.holdfast.bench.subject.NamedLock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/** One thread that locks, works and unlocks. */
final class ThreadWorker implements Worker {
    private final CycleCounter counter = new CycleCounter();
    private final Thread thread = new Thread(this::loop, "bench-worker");
    private final MeasurementWindow window;
    private final LongFunction<NamedLock> lockOfCycle;
    private final LongConsumer work;
    private final long pauseNanos;
    private volatile long cycleStart = System.nanoTime();

    ThreadWorker(MeasurementWindow window, LongFunction<NamedLock> lockOfCycle, LongConsumer work) {
        this(window, lockOfCycle, work, 0);
    }

    ThreadWorker(MeasurementWindow window, LongFunction<NamedLock> lockOfCycle, LongConsumer work, long pauseNanos) {
        this.pauseNanos = pauseNanos;
        this.window = window;
        this.lockOfCycle = lockOfCycle;
        this.work = work;
    }

    @Override
    public void start() {
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((dead, cause) -> window.fail(cause));
        thread.start();
    }

    private void loop() {
        // A method of its own is compiled once. The body of this loop would wait for on-stack replacement.
        for (long number = 0; window.phase() != Phase.CLOSED; number++) {
            cycle(number);
        }
    }

    private void cycle(long number) {
        long start = System.nanoTime();
        cycleStart = start;
        NamedLock lock = lockOfCycle.apply(number);
        lock.lock();
        long wait = System.nanoTime() - start;
        Phase phase = window.phase();
        // No finally: a failure ends the run, and an error from unlock must not hide a broken exclusion.
        work.accept(number);
        lock.unlock();
        counter.granted(phase, wait);
        if (pauseNanos > 0) {
            LockSupport.parkNanos(pauseNanos);
        }
    }

    @Override
    public CycleCounter finish(long deadline) throws InterruptedException {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        if (thread.isAlive()) {
            long start = cycleStart;
            counter.neverEnded(System.nanoTime() - start);
        }
        return counter;
    }
}
