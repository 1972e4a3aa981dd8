package dev.holdfast.bench.driver;

/** Runs cycles until its window closes. */
interface Worker {
    void start();

    /** Waits for the cycles in progress, until this value of {@link System#nanoTime()} at most. */
    CycleCounter finish(long deadline) throws InterruptedException;
}
