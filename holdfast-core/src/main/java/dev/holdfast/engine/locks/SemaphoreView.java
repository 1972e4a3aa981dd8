package dev.holdfast.engine.locks;

import dev.holdfast.DistributedSemaphore;
import dev.holdfast.Leasable;
import dev.holdfast.LockMode;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Share;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;

/** The view of a name as a semaphore. */
public final class SemaphoreView extends LeasableView implements DistributedSemaphore {
    private static final int MAX_SIZE = 1_000_000;

    public SemaphoreView(Acquirer acquirer, int size) {
        super(taking(acquirer, 1, Limits.count("The size of a semaphore", size, MAX_SIZE)));
    }

    @Override
    public int size() {
        return acquirer.settings().share().size();
    }

    @Override
    public Leasable permits(int count) {
        return new LeasableView(taking(acquirer, Limits.count("The number of permits", count, size()), size()));
    }

    @Override
    public int availablePermits() {
        int free = size();
        for (Holder holder : acquirer.context().inspect(name(), size(), 0).holders()) {
            if (holder.share().disagreesWith(acquirer.settings().share())) {
                throw Errors.storeFailure(
                        "inspect",
                        name(),
                        acquirer.settings().share().wrongSize(holder.share().size()));
            }
            free -= holder.mode() == LockMode.PERMITS ? holder.permits() : size();
        }
        return Math.max(free, 0);
    }

    @Override
    public String toString() {
        return "DistributedSemaphore[" + Text.quote(name()) + ", " + size() + " permits]";
    }

    private static Acquirer taking(Acquirer acquirer, int permits, int size) {
        return acquirer.on(acquirer.settings().sharing(new Share(LockMode.PERMITS, permits, size)));
    }
}
