package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.CriticalSection;
import dev.holdfast.contract.support.Waits;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One holder at a time, each with a higher token, however the lock passes from one to the next. */
public abstract class ExclusionContract extends ContractBase {
    private static final int THREADS = 12;
    private static final int VISITS = 150;

    private final CriticalSection section = new CriticalSection();
    private final Set<String> ids = ConcurrentHashMap.newKeySet();

    @Test
    void amongTheThreadsOfOneClient() {
        contend(List.of(a));
    }

    @Test
    void amongTheThreadsOfSeveralClients() {
        contend(List.of(a, b, clients.connect()));
    }

    @Test
    void aLeaseThatIsHandedOnIsRenewedAndTheEarlierOneIsDead() {
        Lease held = take(b);
        CompletableFuture<Lease> first = queueUp(a.getMutex(name, SHORT)).thenApply(lease -> {
            lease.close();
            return lease;
        });
        CompletableFuture<Lease> second = queueUp(a.getMutex(name, SHORT));
        held.close();

        try (Lease lease = resultOf(second)) {
            Lease earlier = resultOf(first);
            earlier.close();
            assertThat(earlier.isValid()).isFalse();
            assertThat(lease.token()).isGreaterThan(earlier.token());
            throughout(SHORT_LEASE.plusMillis(200), () -> assertBusyFor(b));
        }
    }

    private void contend(List<Holdfast> contenders) {
        List<Caller<Boolean>> workers = IntStream.range(0, THREADS)
                .mapToObj(seed -> Caller.run(() -> work(contenders.get(seed % contenders.size()), new Random(seed))))
                .toList();
        // In stages, so that a stall fails the test and a slow store or machine does not.
        for (int stage = 1; stage < THREADS; stage++) {
            int visits = stage * VISITS;
            Waits.eventually(() -> assertThat(ids.size() >= visits
                            || workers.stream()
                                    .anyMatch(worker -> worker.outcome().isCompletedExceptionally()))
                    .as("%d visits were made", visits)
                    .isTrue());
        }
        workers.forEach(Caller::result);

        assertThat(section.visits()).isEqualTo(THREADS * VISITS);
        assertThat(ids).hasSize(THREADS * VISITS);
    }

    private void work(Holdfast client, Random random) throws InterruptedException {
        Mutex mutex = client.getMutex(name);
        for (int i = 0; i < VISITS; i++) {
            switch (random.nextInt(10)) {
                case 0 -> client.getMutex(name, fixed(ofSeconds(30))).run(WAIT_LIMIT, this::visit);
                case 1 -> visitAfterShortTries(mutex);
                case 2, 3 ->
                    resultOf(mutex.callAsync(WAIT_LIMIT, lease -> {
                        visit(lease);
                        return CompletableFuture.completedFuture(true);
                    }));
                case 4, 5 -> mutex.run(WAIT_LIMIT, this::visit);
                default -> visitUnder(client.getLock(name));
            }
        }
    }

    private void visitAfterShortTries(Mutex mutex) throws InterruptedException {
        Optional<Lease> attempt = mutex.tryAcquire();
        for (long wait = 1; attempt.isEmpty(); wait *= 2) {
            attempt = mutex.tryAcquire(ofMillis(wait));
        }
        try (Lease lease = attempt.get()) {
            visit(lease);
        }
    }

    private void visitUnder(DistributedLock lock) {
        lock.lock();
        try {
            visit(lock.currentLease());
        } finally {
            lock.unlock();
        }
    }

    private void visit(Lease lease) {
        section.visit(lease);
        ids.add(lease.id());
    }
}
