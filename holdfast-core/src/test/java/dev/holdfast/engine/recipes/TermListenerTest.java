package dev.holdfast.engine.recipes;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Election;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.Partitions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** More listeners than a pool has threads wait at once, each for work that needs one of the client's futures. */
class TermListenerTest {
    private static final int MOST_THREADS = 64;
    private static final int TERMS = 70;

    @AutoClose
    private final Holdfast client = Holdfast.connect("memory:" + UUID.randomUUID());

    private final CountDownLatch begun = new CountDownLatch(TERMS);
    private final CountDownLatch poolIsFull = new CountDownLatch(MOST_THREADS);
    private final CountDownLatch waited = new CountDownLatch(TERMS);
    private final List<Lease> leases = new CopyOnWriteArrayList<>();
    private final List<Exception> failures = new CopyOnWriteArrayList<>();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theListenersOfPartitionsDoNotHoldUpFutures(boolean atStart) throws InterruptedException {
        Election.Listener term = waiting(atStart);
        Partitions.Member member = client.getPartitions("x", TERMS).join(new Partitions.Listener() {
            @Override
            public void assigned(int partition, Lease lease) {
                term.elected(lease);
            }

            @Override
            public void withdrawn(int partition, Optional<LeaseLoss> loss) {
                term.deposed(loss);
            }
        });
        assertThat(begun.await(60, SECONDS)).isTrue();

        member.close();

        assertAllWorkEnds();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theListenersOfElectionsDoNotHoldUpFutures(boolean atStart) throws InterruptedException {
        for (int i = 0; i < TERMS; i++) {
            var unused = client.getElection("x" + i).join(waiting(atStart));
        }
        assertThat(begun.await(60, SECONDS)).isTrue();

        if (!atStart) {
            for (Lease lease : leases) {
                var unused = lease.closeAsync();
            }
        }

        assertAllWorkEnds();
    }

    private void assertAllWorkEnds() throws InterruptedException {
        assertThat(waited.await(60, SECONDS)).isTrue();
        assertThat(failures).isEmpty();

        client.close();

        for (Thread thread : threads) {
            thread.join(10_000);
            assertThat(thread.isAlive()).as(thread.getName()).isFalse();
        }
    }

    private Election.Listener waiting(boolean atStart) {
        return new Election.Listener() {
            @Override
            public void elected(Lease lease) {
                if (atStart) {
                    waitForWork();
                }
                leases.add(lease);
                begun.countDown();
            }

            @Override
            public void deposed(Optional<LeaseLoss> loss) {
                if (!atStart && loss.isEmpty()) {
                    waitForWork();
                }
            }
        };
    }

    private void waitForWork() {
        threads.add(Thread.currentThread());
        poolIsFull.countDown();
        try {
            poolIsFull.await();
            Lease work = client.getMutex("work:" + UUID.randomUUID()).acquire();
            work.closeAsync().get(10, SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            failures.add(e);
        }
        waited.countDown();
    }
}
