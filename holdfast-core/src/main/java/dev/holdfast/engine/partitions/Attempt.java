package dev.holdfast.engine.partitions;

import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.Waiter;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.spi.Claimant;
import org.jspecify.annotations.Nullable;

/** One try for a lock, with no wait. It starts when it is first asked, so that its owner has noted it by then. */
final class Attempt {
    private final Waiter waiter;
    private boolean started;

    /** As a candidate, because a graceful shutdown must not wait for leases that are never finished with. */
    Attempt(Acquirer acquirer, Claimant claimant, Runnable whenEnded) {
        waiter = new Waiter(acquirer, claimant, LeaseOwner.Kind.CANDIDATE, 0, ended -> whenEnded.run());
    }

    /** Returns the outcome, once there is one. That takes a second at most. */
    Waiter.@Nullable Outcome poll() {
        if (!started) {
            waiter.start();
            started = true;
        }
        if (!waiter.hasEnded()) {
            return null;
        }
        waiter.tellProbe();
        return waiter.outcome();
    }
}
