package dev.holdfast.engine.recipes;

import dev.holdfast.Job.Outcome;
import dev.holdfast.engine.acquire.Acquirer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Takes the lock, and then reads the mark. Most keys are new, so reading first would only add a round trip. */
final class OnceStartCall extends StartCall {
    private final long memoryMillis;

    OnceStartCall(Acquirer key, long memoryMillis, @Nullable Duration wait, @Nullable Thread caller) {
        super(key, wait, caller);
        this.memoryMillis = memoryMillis;
    }

    @Override
    protected void begin() {
        if (timed) {
            startWaitTimer();
        }
        take(0);
    }

    private void take(long waitNanos) {
        ask(
                first,
                waitNanos,
                lease -> unlessDone(() -> startRun(new OnceRun(context, lease, owner, memoryMillis))),
                // The holder may be another duplicate, which is only reading the mark.
                holder -> unlessDone(this::waitOrGiveWay));
    }

    private void waitOrGiveWay() {
        long left = timeLeft();
        if (left > 0) {
            take(left);
        } else {
            end(Outcome.RUNNING_ELSEWHERE);
        }
    }

    private void unlessDone(Runnable next) {
        withMark(mark -> {
            if (mark.isEmpty()) {
                next.run();
            } else if (OnceRun.isOwn(mark.get())) {
                end(Outcome.ALREADY_DONE);
            } else {
                fail(OnceRun.takenByJob(first.name()));
            }
        });
    }
}
