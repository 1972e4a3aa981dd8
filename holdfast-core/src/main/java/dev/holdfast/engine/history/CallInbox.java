package dev.holdfast.engine.history;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The calls that have changed since the recorder last looked. Any thread may add one, and none ever waits for that. */
final class CallInbox {
    static final int CAPACITY = 65_536;

    private static final AtomicIntegerFieldUpdater<WatchedCall> QUEUED =
            AtomicIntegerFieldUpdater.newUpdater(WatchedCall.class, "queued");

    private final AtomicReference<@Nullable WatchedCall> newest = new AtomicReference<>();
    private final AtomicLong dropped = new AtomicLong();

    /** Adds a call unless it is here. The end of a lease whose start was seen always gets in, or it would stay held. */
    void add(WatchedCall call) {
        if (call.queued != 0 || !QUEUED.compareAndSet(call, 0, 1)) {
            return;
        }
        boolean added = false;
        try {
            while (!added) {
                WatchedCall before = newest.get();
                call.depth = before == null ? 1 : before.depth + 1;
                if (call.depth > CAPACITY && call.seenAs == null) {
                    dropped.addAndGet(call.dropped ? 0 : 1);
                    call.dropped = true;
                    return;
                }
                call.next = before;
                added = newest.compareAndSet(before, call);
            }
        } finally {
            if (!added) {
                call.next = null;
                call.queued = 0;
            }
        }
    }

    boolean isEmpty() {
        return newest.get() == null;
    }

    /** Hands over the calls, oldest first. One that changes from then on is added again. */
    void drain(Consumer<WatchedCall> taker) {
        WatchedCall oldest = null;
        for (WatchedCall call = newest.getAndSet(null); call != null; ) {
            WatchedCall before = call.next;
            call.next = oldest;
            oldest = call;
            call = before;
        }
        while (oldest != null) {
            WatchedCall call = oldest;
            oldest = call.next;
            call.next = null;
            call.queued = 0;
            try {
                taker.accept(call);
            } catch (VirtualMachineError e) {
                dropped.incrementAndGet();
            }
        }
    }

    /** Returns how many calls were dropped since this was last asked. */
    long takeDropped() {
        return dropped.getAndSet(0);
    }
}
