package dev.holdfast.engine.recipes;

import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.engine.Loss;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.StoreQueries;
import dev.holdfast.spi.Mark;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Reads and writes a name's mark, and repeats either after a failure for a while. */
final class Marks {
    static final String WRITE = "record the run under";

    private Marks() {}

    static CompletableFuture<Optional<Mark>> read(ClientContext context, String name) {
        return context.queries.start("inspect", name, StoreQueries.LIMIT, attempt -> context.store.mark(name));
    }

    /** False means that the lease's grant is gone. */
    static CompletableFuture<Boolean> raise(ClientContext context, HeldLease lease, Mark mark, long limit) {
        return write(context, lease, mark, true, limit);
    }

    static CompletableFuture<Boolean> replace(ClientContext context, HeldLease lease, Mark mark) {
        return write(context, lease, mark, false, StoreQueries.LIMIT);
    }

    /** Ends a lease whose grant a write has found gone, and returns what to throw. */
    static LeaseLostException gone(HeldLease lease) {
        lease.lose(LeaseLoss.Reason.GONE_FROM_STORE);
        return new LeaseLostException(new Loss(lease.name(), lease.token(), LeaseLoss.Reason.GONE_FROM_STORE));
    }

    private static CompletableFuture<Boolean> write(
            ClientContext context, HeldLease lease, Mark mark, boolean onlyRaise, long limit) {
        String grantId = lease.grant.id();
        return context.queries.start(
                WRITE, lease.name(), limit, attempt -> context.store.setMark(lease.name(), grantId, mark, onlyRaise));
    }
}
