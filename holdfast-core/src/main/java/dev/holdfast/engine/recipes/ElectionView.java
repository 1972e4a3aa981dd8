package dev.holdfast.engine.recipes;

import dev.holdfast.Election;
import dev.holdfast.LockHolder;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.util.Optional;

/** The view of a name as an election. */
public final class ElectionView implements Election {
    private final Acquirer acquirer;

    /** The settings must be fair, so that a client's candidates cannot keep the lead among themselves. */
    public ElectionView(Acquirer acquirer) {
        this.acquirer = acquirer;
    }

    @Override
    public String name() {
        return acquirer.name();
    }

    @Override
    public Candidate join(Listener listener) {
        Limits.present("The listener", listener);
        if (acquirer.context().isClosed()) {
            throw Errors.closed(name());
        }
        ElectionCandidate candidate = new ElectionCandidate(acquirer, listener);
        candidate.enter();
        return candidate;
    }

    @Override
    public Optional<LockHolder> leader() {
        return acquirer.holder();
    }

    @Override
    public String toString() {
        return "Election[" + Text.quote(name()) + "]";
    }
}
