package dev.holdfast.engine.recipes;

import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.MultiStepCall;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.spi.Mark;
import dev.holdfast.util.Scheduler;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Changes a name's mark outside any run. It takes the lock only if there is something to change. */
final class MarkChangeCall extends MultiStepCall<Boolean> {
    /** Others hold the lock for a moment, to read the mark. */
    private static final long WAIT = 2000 * Scheduler.MILLI;

    private final Function<Mark, Optional<Mark>> change;

    /** The owner id keeps the grant from being handed on, with a repeat of this write still on its way. */
    MarkChangeCall(Acquirer acquirer, String ownerId, Function<Mark, Optional<Mark>> change) {
        super(acquirer.on(acquirer.settings().ownedBy(ownerId)), WAIT);
        this.change = change;
    }

    /** Tells whether there was anything to change. */
    boolean run() {
        try {
            return awaitUninterruptibly();
        } catch (VirtualMachineError e) {
            abandon(e);
            throw e;
        }
    }

    @Override
    protected void begin() {
        ifDue(unused -> ask(
                first,
                wait,
                lease -> ifDue(next -> write(lease, next)),
                holder -> fail(Errors.timeout(first.name(), wait, holder))));
    }

    private void ifDue(Consumer<Mark> next) {
        then(Marks.read(context, first.name()).thenApply(mark -> mark.flatMap(change)), changed -> {
            if (changed.isPresent()) {
                next.accept(changed.get());
            } else {
                letGoAndThen(() -> succeed(false));
            }
        });
    }

    private void write(HeldLease lease, Mark next) {
        then(Marks.replace(context, lease, next), written -> {
            if (written) {
                letGoAndThen(() -> succeed(true));
            } else {
                fail(Marks.gone(lease));
            }
        });
    }
}
