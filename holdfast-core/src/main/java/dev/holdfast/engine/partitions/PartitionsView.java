package dev.holdfast.engine.partitions;

import dev.holdfast.Partitions;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;

/** The view of a name as a group of partitions. */
public final class PartitionsView implements Partitions {
    private static final int MAX_COUNT = 16_384;

    private final Acquirer acquirer;
    private final int count;

    public PartitionsView(Acquirer acquirer, int count) {
        this.acquirer = acquirer;
        this.count = Limits.count("The number of partitions", count, MAX_COUNT);
    }

    @Override
    public String name() {
        return acquirer.name();
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public String toString() {
        return "Partitions[" + Text.quote(name()) + ", " + count + "]";
    }
}
