package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.zookeeper.ZooKeeperFixture.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.testkit.net.FaultProxy.Cut;
import dev.holdfast.testkit.zookeeper.ZooKeeperEnsemble;
import dev.holdfast.util.TimerThread;
import dev.holdfast.zookeeper.client.ZooKeeperSettings;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever is thrown, and on whichever thread, the store recovers without taking a lock from under its holder. */
class ErrorTest extends Scenario {
    private final FailingClock clock = new FailingClock();

    @Test
    void callsAtTheEndOfTheStackLeaveNoRequestStuck() {
        try (Store store = open()) {
            lockAndUnlock(store, "c:0");
            List<Request> requests = IntStream.rangeClosed(1, 400)
                    .mapToObj(i -> request(name + i, "c:" + i, Share.EXCLUSIVE))
                    .toList();

            overflow(requests.toArray(Request[]::new), new int[1], store::acquire);
            requests.forEach(request -> resultOf(store.acquire(request)));
            overflow(
                    requests.toArray(Request[]::new),
                    new int[1],
                    request -> store.release(request.name(), request.id()));

            requests.forEach(request -> resultOf(store.release(request.name(), request.id())));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"EventThread", "SendThread", "holdfast-"})
    void aLeaseIsRenewedAgainAfterErrorsOn(String thread) {
        try (Store store = open()) {
            resultOf(store.acquire(request(name, "c:1", Share.EXCLUSIVE)));
            Renewal renewal = new Renewal(name, "c:1", 30_000, null);

            clock.failing = thread;
            if (thread.equals("SendThread")) {
                proxy.cutConnections(Cut.RESET);
            }
            eventually(() -> {
                var unused = store.renew(renewal);
                assertThat(clock.thrown.get()).isGreaterThan(thread.equals("SendThread") ? 0 : 8);
            });
            clock.failing = "none";

            // A session's deadline is at most one time-out ahead, so this takes heartbeats that were sent after the
            // errors.
            long goal = clock.now() + SESSION.toNanos();
            eventually(() -> {
                long askedAt = clock.now();
                assertThat(store.renew(renewal))
                        .succeedsWithin(WAIT_LIMIT)
                        .matches(validity -> validity.held() && askedAt + validity.nanos() > goal);
            });
            assertThat(resultOf(store.release(name, "c:1"))).isTrue();
        }
    }

    @Test
    void whenZooKeepersEventThreadDiesTheHolderIsToldFirstAndTheClientRecovers() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Holdfast client = throughProxy(SESSION);
        Lease lease = take(client);
        CompletableFuture<Reason> loss = lossOf(lease);
        CompletableFuture<Lease> next = queueUp(other.getMutex(name));
        CompletableFuture<Boolean> toldFirst = next.thenApply(granted -> loss.isDone());

        // An interrupt ends that thread just as an Error in its own logging does.
        Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread) && thread.getName().endsWith("EventThread"))
                .forEach(Thread::interrupt);

        assertThat(resultOf(toldFirst)).isTrue();
        resultOf(next).close();
        take(client).close();
    }

    @Test
    void anOperationThatNeverEndsCostsTheSessionButOnlyAfterItsHoldersKnow() {
        Holdfast client = throughProxy(SESSION);
        CompletableFuture<Reason> loss = lossOf(take(client));
        CompletableFuture<Lease> next = queueUp(other.getMutex(name));
        CompletableFuture<Boolean> toldFirst = next.thenApply(granted -> loss.isDone());

        var unused = storeOf(client).send(session -> new CompletableFuture<Boolean>());

        assertThat(resultOf(toldFirst)).isTrue();
        assertThat(resultOf(loss)).isEqualTo(Reason.DEADLINE_PASSED);
        resultOf(next).close();
        take(client).close();
    }

    private ZooKeeperStore open() {
        StoreUri uri = new StoreUri(ZooKeeperEnsemble.uriOf(proxy.port()));
        return ZooKeeperStore.open(new ZooKeeperSettings(uri, SESSION), clock, "c", new Store.Listener() {});
    }

    private void lockAndUnlock(Store store, String id) {
        assertThat(resultOf(store.acquire(request(name, id, Share.EXCLUSIVE)))).isInstanceOf(Answer.Granted.class);
        assertThat(resultOf(store.release(name, id))).isTrue();
    }

    /** Makes one call in each of the deepest frames, so that the stack ends at every step of the call. */
    @SuppressWarnings("InfiniteRecursion")
    private static void overflow(Request[] requests, int[] made, Function<Request, CompletableFuture<?>> call) {
        try {
            overflow(requests, made, call);
        } catch (StackOverflowError expected) {
            // The next frame up has a little more room.
        }
        if (made[0] < requests.length) {
            var unused = call.apply(requests[made[0]++]);
        }
    }

    /** Throws on the threads whose names have a given part, but for the timer's own. */
    private static final class FailingClock extends TimerThread {
        final AtomicInteger thrown = new AtomicInteger();
        volatile String failing = "none";

        @Override
        public long now() {
            String thread = Thread.currentThread().getName();
            if (thread.contains(failing) && !thread.matches("holdfast-timer-\\d+")) {
                thrown.incrementAndGet();
                throw new OutOfMemoryError("injected");
            }
            return super.now();
        }
    }
}
