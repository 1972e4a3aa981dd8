package dev.holdfast.bench.load;

/** Runs cycles until its window closes. */
interface Worker {
    void start();

    /** Waits for the cycles in progress, until this value of {@link System#nanoTime()} at most. */
    Tally finish(long deadline) throws InterruptedException;
}
