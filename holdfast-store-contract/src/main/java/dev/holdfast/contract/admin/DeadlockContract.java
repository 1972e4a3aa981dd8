package dev.holdfast.contract.admin;

import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.Deadlock;
import dev.holdfast.DeadlockException;
import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.spi.NoticeStore;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** A cycle that spans clients. Its many shapes are tested in the core, on the injected clock. */
@Needs(NoticeStore.class)
public abstract class DeadlockContract extends ContractBase {
    private static final String DONE = "done";

    private final CountDownLatch bothHold = new CountDownLatch(2);
    private final String other = name + "-other";

    @Test
    void aCycleIsNamedWhileItLasts() {
        Caller<String> first = cross(a, name, other);
        Caller<String> second = cross(b, other, name);

        eventually(() -> assertThat(a.admin().deadlocks())
                .singleElement()
                .satisfies(cycle -> assertThat(cycle.links())
                        .extracting(link -> link.waiter().clientName(), Deadlock.Link::holds, Deadlock.Link::waitsFor)
                        .containsExactlyInAnyOrder(tuple("client-a", name, other), tuple("client-b", other, name))));

        first.interrupt();
        assertThat(first.failure()).isInstanceOf(InterruptedException.class);
        assertThat(second.result()).isEqualTo(DONE);
        assertThat(a.admin().deadlocks()).isEmpty();
    }

    @Test
    void exactlyOneThreadOfACycleGetsTheException() {
        Caller<String> first = cross(clients.connect(builder -> builder.breakDeadlocks(true)), name, other);
        Caller<String> second = cross(clients.connect(builder -> builder.breakDeadlocks(true)), other, name);

        assertThat(List.of(first.result(), second.result()))
                .containsOnlyOnce(DONE)
                .anySatisfy(message -> assertThat(message).contains("Deadlock", other, "test-caller"));
    }

    private Caller<String> cross(Holdfast client, String held, String wanted) {
        return Caller.call(() -> {
            DistributedLock outer = client.getLock(held);
            outer.lock();
            try {
                bothHold.countDown();
                bothHold.await();
                client.getLock(wanted).lockInterruptibly();
                client.getLock(wanted).unlock();
                return DONE;
            } catch (DeadlockException e) {
                return String.valueOf(e.getMessage());
            } finally {
                outer.unlock();
            }
        });
    }
}
