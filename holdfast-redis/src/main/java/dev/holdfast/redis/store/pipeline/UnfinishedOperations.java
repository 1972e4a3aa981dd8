package dev.holdfast.redis.store.pipeline;

import dev.holdfast.redis.store.protocol.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * Remembers each operation from when it leaves the backlog until it has a result, so that none is lost to a throw on
 * its way. Only the I/O thread may use it.
 */
final class UnfinishedOperations {
    private record Batch(List<Operation<?>> operations, long tick) {
        boolean isDone() {
            for (Operation<?> operation : operations) {
                if (!operation.result().isDone()) {
                    return false;
                }
            }
            return true;
        }
    }

    private final Queue<Batch> batches = new ConcurrentLinkedQueue<>();
    /** Time is counted in ticks, which stand still while the process does. */
    private long ticks;

    /** Returns an empty list, whose later contents are remembered. */
    List<Operation<?>> newBatch() {
        List<Operation<?>> operations = new ArrayList<>();
        batches.add(new Batch(operations, ticks));
        return operations;
    }

    void forgetFinished() {
        for (Batch oldest; (oldest = batches.peek()) != null && oldest.isDone(); ) {
            batches.poll();
        }
    }

    void tick() {
        ticks++;
        forgetFinished();
    }

    /** Fails what has been unfinished for at least this many ticks. */
    void failOlderThan(long age, Supplier<RuntimeException> failure) {
        for (Batch oldest; (oldest = batches.peek()) != null && ticks - oldest.tick >= age; batches.poll()) {
            RuntimeException why = failure.get();
            oldest.operations.forEach(operation -> operation.fail(why));
        }
    }
}
