package dev.holdfast.engine.acquire;

import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.util.Scheduler;

/**
 * A request that was never answered. A proxy may still have it, and deliver it after its release has come by on a new
 * connection. Its grant would block the name for a whole lease, so the release is repeated at doubling intervals.
 */
record LateRequest(ClientContext context, String name, String id, long lease) {
    private static final long FIRST_DELAY = 500 * Scheduler.MILLI;

    void releaseAgain() {
        releaseAfter(FIRST_DELAY);
    }

    private void releaseAfter(long delay) {
        if (delay < lease) {
            context.scheduler.at(context.scheduler.now() + delay, () -> {
                var unused = context.store.release(name, id);
                releaseAfter(2 * delay);
            });
        }
    }
}
