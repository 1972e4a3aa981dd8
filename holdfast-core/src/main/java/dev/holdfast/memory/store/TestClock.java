package dev.holdfast.memory.store;

import dev.holdfast.util.TimerThread;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** A scheduler whose clock can be moved ahead. Between moves it follows real time, or stands still if it is manual. */
final class TestClock extends TimerThread {
    private static final long SETTLE_LIMIT_NANOS = 2_000_000_000L;

    final boolean manual;
    private final AtomicInteger work = new AtomicInteger();
    /** Keeps the timer thread from running a timer while the clock is being moved. */
    private final ReentrantLock moving = new ReentrantLock();

    private final AtomicLong offset = new AtomicLong();

    TestClock(boolean manual) {
        this.manual = manual;
    }

    @Override
    public long now() {
        return offset.get() + (manual ? 0 : super.now());
    }

    @Override
    public void workStarted() {
        work.incrementAndGet();
    }

    @Override
    public void workEnded() {
        work.decrementAndGet();
    }

    /** Lets time pass: stops at each timer on the way, and waits for what it sets off. */
    void advance(long nanos) {
        moving.lock();
        try {
            long target = now() + nanos;
            boolean settles = settle();
            for (long next = nextTime(); next <= target; next = nextTime()) {
                moveTo(next);
                runNext();
                settles = settles && settle();
            }
            moveTo(target);
        } finally {
            moving.unlock();
        }
    }

    /** Makes time pass with no timer running, as in a frozen process, and then runs the timers that are late. */
    void pause(long nanos) {
        moving.lock();
        try {
            settle();
            moveTo(now() + nanos);
            advance(0);
        } finally {
            moving.unlock();
        }
    }

    @Override
    protected boolean runNext() {
        moving.lock();
        try {
            return super.runNext();
        } finally {
            moving.unlock();
        }
    }

    private void moveTo(long time) {
        offset.addAndGet(Math.max(0, time - now()));
    }

    /** Waits for engines and callbacks to come to rest. It gives up on a callback that itself waits for the clock. */
    private boolean settle() {
        long start = System.nanoTime();
        while (work.get() > 0) {
            if (System.nanoTime() - start > SETTLE_LIMIT_NANOS) {
                return false;
            }
            LockSupport.parkNanos(50_000);
        }
        return true;
    }
}
