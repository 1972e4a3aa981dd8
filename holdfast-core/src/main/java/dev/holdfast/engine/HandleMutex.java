package dev.holdfast.engine;

import dev.holdfast.Leasable;
import dev.holdfast.LockHolder;
import dev.holdfast.Mutex;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Text;
import java.util.Optional;

/** Exclusive handles, which may carry an owner id. */
final class HandleMutex extends Handles implements Mutex {

    HandleMutex(Acquirer acquirer) {
        super(acquirer);
    }

    @Override
    public Optional<LockHolder> holder() {
        return acquirer.holder();
    }

    @Override
    public Leasable ownedBy(String ownerId) {
        return new HandleMutex(acquirer.on(acquirer.terms().ownedBy(Limits.text("An owner id", ownerId))));
    }

    /** Finds the grant first and then removes it by its own id, so that a repeat cannot hit the owner's next lease. */
    @Override
    public boolean release(String ownerId) {
        Limits.text("An owner id", ownerId);
        Engine engine = acquirer.engine();
        Holder.Entry entry = engine.queries
                .ask("release", name(), attempt -> engine.store.holder(name()))
                .map(Holder::entry)
                .orElse(null);
        if (entry == null || !ownerId.equals(entry.claimant().ownerId())) {
            return false;
        }
        boolean released = engine.queries.ask(
                "release",
                name(),
                attempt -> engine.store.revoke(name(), entry.id(), "").thenApply(wasHeld -> wasHeld || attempt > 0));
        // If the lease is this client's own, it need not wait for the store's message.
        engine.revoked(name(), entry.id(), 0, "");
        return released;
    }

    @Override
    public String toString() {
        return "Mutex[" + Text.quote(name()) + "]";
    }
}
