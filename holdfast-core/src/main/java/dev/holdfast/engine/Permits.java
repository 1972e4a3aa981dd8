package dev.holdfast.engine;

import dev.holdfast.DistributedSemaphore;
import dev.holdfast.Leasable;
import dev.holdfast.LockMode;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.Text;

/** The view of a name as a semaphore. */
final class Permits extends Handles implements DistributedSemaphore {
    private static final int MAX_SIZE = 1_000_000;

    Permits(Acquirer acquirer, int size) {
        super(taking(acquirer, 1, Limits.count("The size of a semaphore", size, MAX_SIZE)));
    }

    @Override
    public int size() {
        return acquirer.terms().share().size();
    }

    @Override
    public Leasable permits(int count) {
        return new Handles(taking(acquirer, Limits.count("The number of permits", count, size()), size()));
    }

    @Override
    public int availablePermits() {
        int free = size();
        for (Holder holder : acquirer.engine().inspect(name(), size(), 0).holders()) {
            if (holder.share().disagreesWith(acquirer.terms().share())) {
                throw Errors.storeFailure(
                        "inspect",
                        name(),
                        Store.wrongSize(size(), holder.share().size()));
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
        return acquirer.on(acquirer.terms().sharing(new Share(LockMode.PERMITS, permits, size)));
    }
}
