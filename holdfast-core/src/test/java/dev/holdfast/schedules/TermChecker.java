package dev.holdfast.schedules;

import dev.holdfast.Election;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.schedules.LeaseChecker.Held;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** One candidate of a {@link RandomSchedule}'s election. It checks that it is told of each term's start and end in turn. */
final class TermChecker implements Election.Listener {
    private final LeaseChecker checker;
    private final Consumer<Lease> onElected;
    private final AtomicReference<Held> term = new AtomicReference<>();

    TermChecker(LeaseChecker checker, Consumer<Lease> onElected) {
        this.checker = checker;
        this.onElected = onElected;
    }

    @Override
    public void elected(Lease lease) {
        checker.require(
                term.getAndSet(checker.received(lease, LeaseChecker.WHOLE)) == null, "terms do not overlap", lease);
        onElected.accept(lease);
    }

    @Override
    public void deposed(Optional<LeaseLoss> loss) {
        Held ended = term.getAndSet(null);
        checker.require(ended != null, "only a leader is deposed", loss);
        if (ended != null) {
            ended.releasing();
        }
    }

    boolean isInOffice() {
        return term.get() != null;
    }
}
