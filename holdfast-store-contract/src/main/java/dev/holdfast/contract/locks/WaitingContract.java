package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.contract.support.Waits;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Who goes next, and how soon. */
public abstract class WaitingContract extends ContractBase {

    @Test
    void theWaitersOfOneClientGoInOrderOfArrival() {
        assertServedInOrder(Collections.nCopies(50, b));
    }

    @Test
    void clientsGoInOrderOfArrival() {
        assertServedInOrder(List.of(b, clients.connect(), clients.connect(), clients.connect()));
    }

    @Test
    void aClientThatReleasesCannotJumpTheQueue() {
        Lease held = take(a);
        CompletableFuture<Lease> waiter = queueUp(b.getMutex(name));

        held.close();
        assertBusyFor(a);
        resultWithin(PROMPTLY, waiter).close();
    }

    @Test
    void aReleaseWakesTheWaiterWithoutItsTimer() {
        int handOvers = 20;
        Lease held = take(a);
        Stopwatch watch = new Stopwatch();
        for (int i = 0; i < handOvers; i++) {
            CompletableFuture<Lease> waiter = queueUp((i % 2 == 0 ? b : a).getMutex(name));
            held.close();
            held = resultOf(waiter);
        }
        held.close();

        // Each waiter has only just asked, so on its timer alone each would take 750 ms.
        assertThat(watch.elapsed().dividedBy(handOvers)).isLessThan(ofMillis(250));
    }

    @Test
    void aClientWhoseThreadsNeverRestStarvesNobody() {
        AtomicBoolean stop = new AtomicBoolean();
        AtomicInteger greedyTurns = new AtomicInteger();
        List<Caller<Boolean>> greedy = Stream.generate(() -> Caller.run(() -> {
                    while (!stop.get()) {
                        a.getMutex(name).run(WAIT_LIMIT, lease -> greedyTurns.incrementAndGet());
                    }
                }))
                .limit(4)
                .toList();

        try {
            for (int turn = 0; turn < 10; turn++) {
                int before = greedyTurns.get();
                eventually(() -> assertThat(greedyTurns).hasValueGreaterThan(before + 10));
                assertPromptlyFreeFor(b);
                assertPromptlyFreeFor(a);
            }
        } finally {
            stop.set(true);
        }
        greedy.forEach(Caller::result);
    }

    private void assertServedInOrder(List<Holdfast> waiters) {
        Lease held = take(a);
        List<CompletableFuture<Long>> tokens = waiters.stream()
                .map(client -> queueUp(client.getMutex(name)).thenApply(lease -> {
                    lease.close();
                    return lease.token();
                }))
                .toList();
        held.close();

        assertThat(tokens.stream().map(Waits::resultOf)).isSorted().doesNotHaveDuplicates();
    }
}
