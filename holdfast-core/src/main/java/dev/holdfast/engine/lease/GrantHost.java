package dev.holdfast.engine.lease;

import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.util.Mailbox;
import dev.holdfast.util.Scheduler;
import java.util.concurrent.CompletableFuture;

/** The local lock, as its {@link Grant} sees it: the mailbox in which the grant's work runs, and where it goes back to. */
public abstract class GrantHost extends Mailbox {
    public final ClientContext context;
    public final String name;

    protected GrantHost(ClientContext context, String name) {
        super(context.retries);
        this.context = context;
        this.name = name;
    }

    @Override
    public final Scheduler scheduler() {
        return context.scheduler;
    }

    /** Passes the lock on, now that its holder has let go, and completes {@code intact} when the holder may go on. */
    protected abstract void released(HeldLease lease, CompletableFuture<Boolean> intact);

    /** Returns a lease's grant to the store, now that its holder has been told of the loss. */
    protected abstract void lost(HeldLease lease);

    /** Keeps the present grant from being handed to another caller. */
    protected abstract void endTurn();
}
