package dev.holdfast.engine.acquire;

import dev.holdfast.spi.Answer;
import dev.holdfast.util.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * The short time after a grant in which a client may pass the lock among its own callers, each with one of the tokens
 * that came with the grant. Each caller that waited earns it the same time, so a busy client cannot crowd out others.
 * That time is what a hand-off to another client would waste, which is about one round trip.
 *
 * <p>Within a turn, a thread that locks in a loop gets a slice: for that long the lock is kept for it between its
 * holds, because waking another thread, let alone another client, takes longer than such a hold.
 */
final class Turn {

    private static final long SLICE = 150_000;
    private static final long MIN_TIME_PER_CALLER = 200_000;
    private static final long MAX_LENGTH = 25 * Scheduler.MILLI;
    private static final int TOKENS_PER_CALLER = 32;
    private static final int MAX_CALLERS = 16;

    private final LocalLock lock;
    private final long began;
    private final long length;
    private final boolean othersWait;
    private int callersUnserved;
    private long nextToken;
    private int tokensLeft;

    private @Nullable Thread loopingThread;
    private long sliceEnds;
    private boolean ticking;

    Turn(LocalLock lock, Answer.Granted granted, int callers, long now) {
        this.lock = lock;
        began = now;
        callersUnserved = Math.min(callers, MAX_CALLERS);
        length = Math.min(Math.max(MIN_TIME_PER_CALLER, lock.context.roundTrip.nanos()) * callersUnserved, MAX_LENGTH);
        othersWait = granted.othersWait();
        nextToken = granted.token() + 1;
        tokensLeft = granted.spareTokens();
    }

    /** Returns how many spare tokens to ask for. */
    static int tokensWanted(Waiter first, int callers, boolean queued) {
        boolean useful = first.owner.settings.allowsHandOff() && (callers > 1 || (queued && first.isLooping()));
        return useful ? TOKENS_PER_CALLER * Math.min(callers, MAX_CALLERS) : 0;
    }

    /** A turn may run to twice its length, so that the callers that earned it need not wait a second round. */
    boolean isOpen(long now) {
        return tokensLeft > 0 && now - began < (callersUnserved > 0 || isInSlice(now) ? 2 * length : length);
    }

    long takeToken() {
        tokensLeft--;
        return nextToken++;
    }

    /** Notes that the lock has gone to the next in line. Its slice starts at its first release. */
    void servedInOrder(Waiter waiter) {
        callersUnserved--;
        loopingThread = waiter.isLooping() ? waiter.owner.thread : null;
        sliceEnds = Scheduler.NEVER;
    }

    /** Tells whether the lock is being kept for this waiter. */
    boolean isKeptFor(Waiter waiter, long now) {
        return loopingThread == waiter.owner.thread && isInSlice(now) && isOpen(now);
    }

    /** Tells whether to keep the released lock for its looping thread. A lock that would be free is never kept. */
    boolean keepsForLoopingThread(boolean othersWaitHere, long now) {
        sliceEnds = Math.min(sliceEnds, now + SLICE);
        if (!isInSlice(now) || !(othersWait || othersWaitHere)) {
            return false;
        }
        if (!ticking) {
            ticking = true;
            tickLater();
        }
        return true;
    }

    private boolean isInSlice(long now) {
        return loopingThread != null && now < sliceEnds;
    }

    /**
     * Has the lock look now and then whether a thread has failed to come back. Each tick sets the next, because waking
     * the timer thread for every slice would cost what the slice saves.
     */
    private void tickLater() {
        lock.at(lock.scheduler().now() + 2 * SLICE, () -> {
            if (lock.isIn(this)) {
                tickLater();
            }
            lock.advance();
        });
    }
}
