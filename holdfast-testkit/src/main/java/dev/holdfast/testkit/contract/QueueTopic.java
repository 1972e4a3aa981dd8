package dev.holdfast.testkit.contract;

import static dev.holdfast.testkit.contract.Waits.eventually;
import static dev.holdfast.testkit.contract.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.engine.client.Client;
import java.util.concurrent.CompletableFuture;

/** The setting of a contract test that needs to know who waits in the store. */
abstract class QueueTopic extends Topic {

    /** Waits until the store's queue for the name has this many places. */
    void awaitPlaces(int count) {
        eventually(() -> assertThat(
                        resultOf(((Client) a).store().inspect(name, 1, 100)).queue())
                .hasSize(count));
    }

    /** Starts to wait, and returns once the request is the store's {@code place}th. */
    CompletableFuture<Lease> queueAt(int place, Leasable busy) {
        CompletableFuture<Lease> request = busy.acquireAsync();
        awaitPlaces(place);
        return request;
    }

    static Lease take(Leasable free) {
        return free.tryAcquire().orElseThrow(() -> new AssertionError(free + " is busy"));
    }
}
