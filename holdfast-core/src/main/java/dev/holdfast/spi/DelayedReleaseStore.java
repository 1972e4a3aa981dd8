package dev.holdfast.spi;

import java.util.concurrent.CompletableFuture;

/** A store that can keep a name taken after its holder has gone. {@code Lease.closeAfter} needs it. */
public interface DelayedReleaseStore extends Store {
    /**
     * Has a grant lapse {@code last.leaseMillis()} from now, whether that is sooner or later than it would have, and
     * whatever becomes of its client. False means that the grant is not there.
     */
    CompletableFuture<Boolean> releaseAfter(Renewal last);
}
