package dev.holdfast.engine.locks;

import dev.holdfast.Leasable;
import dev.holdfast.LockHolder;
import dev.holdfast.Mutex;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.internal.Probe;
import dev.holdfast.spi.Holder;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.util.Optional;

/** Exclusive handles, which may carry an owner id. */
public final class MutexView extends LeasableView implements Mutex {

    public MutexView(Acquirer acquirer) {
        super(acquirer);
    }

    @Override
    public Optional<LockHolder> holder() {
        return acquirer.holder();
    }

    @Override
    public Leasable ownedBy(String ownerId) {
        return new MutexView(acquirer.on(acquirer.settings().ownedBy(Limits.text("An owner id", ownerId))));
    }

    /** Finds the grant first and then removes it by its own id, so that a repeat cannot hit the owner's next lease. */
    @Override
    public boolean release(String ownerId) {
        Limits.text("An owner id", ownerId);
        ClientContext context = acquirer.context();
        Holder.Entry entry = context.queries
                .ask("release", name(), attempt -> context.store.holder(name()))
                .map(Holder::entry)
                .orElse(null);
        if (entry == null || !ownerId.equals(entry.claimant().ownerId())) {
            return false;
        }
        boolean released = context.queries.ask(
                "release",
                name(),
                attempt -> context.store.revoke(name(), entry.id(), "").thenApply(wasHeld -> wasHeld || attempt > 0));
        // If the lease is this client's own, it need not wait for the store's message.
        acquirer.locks().revoked(name(), entry.id(), 0, "");
        Probe probe = context.probe;
        if (released && probe != null) {
            probe.releasedByOwnerId(name(), entry.token());
        }
        return released;
    }

    @Override
    public String toString() {
        return "Mutex[" + Text.quote(name()) + "]";
    }
}
