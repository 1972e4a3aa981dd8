package dev.holdfast.bench.driver;

import dev.holdfast.Leasable;
import dev.holdfast.bench.driver.MeasurementWindow.Phase;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Keeps a number of asynchronous requests in the queue of one mutex: more waiters than there could be threads. */
final class AsyncWorker implements Worker {
    private final CycleCounter counter = new CycleCounter();
    private final MeasurementWindow window;
    private final Leasable mutex;
    private final Runnable work;
    private final CountDownLatch running;

    AsyncWorker(MeasurementWindow window, Leasable mutex, int waiters, Runnable work) {
        this.window = window;
        this.mutex = mutex;
        this.work = work;
        this.running = new CountDownLatch(waiters);
    }

    @Override
    public void start() {
        for (long left = running.getCount(); left > 0; left--) {
            cycle();
        }
    }

    private void cycle() {
        if (window.phase() == Phase.CLOSED) {
            running.countDown();
            return;
        }
        long start = System.nanoTime();
        CompletableFuture<Void> unused = mutex.acquireAsync()
                .thenCompose(lease -> {
                    counter.granted(window.phase(), System.nanoTime() - start);
                    work.run();
                    return lease.closeAsync();
                })
                .thenRun(this::cycle)
                .whenComplete((ignored, failure) -> {
                    if (failure != null) {
                        window.fail(failure.getCause() == null ? failure : failure.getCause());
                        running.countDown();
                    }
                });
    }

    @Override
    public CycleCounter finish(long deadline) throws InterruptedException {
        if (!running.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
            window.fail(new IllegalStateException(running.getCount() + " asynchronous waiters were never served"));
        }
        return counter;
    }
}
