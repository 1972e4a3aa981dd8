package dev.holdfast.engine;

import dev.holdfast.Election;
import dev.holdfast.LockHolder;
import dev.holdfast.spi.Text;
import java.util.Optional;

/** The view of a name as an election. */
final class Race implements Election {
    private final Acquirer acquirer;

    /** The terms must be fair, so that a client's candidates cannot keep the lead among themselves. */
    Race(Acquirer acquirer) {
        this.acquirer = acquirer;
    }

    @Override
    public String name() {
        return acquirer.name();
    }

    @Override
    public Candidate join(Listener listener) {
        Limits.present("The listener", listener);
        if (acquirer.engine().isClosed()) {
            throw Errors.closed(name());
        }
        Candidacy candidate = new Candidacy(acquirer, listener);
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
