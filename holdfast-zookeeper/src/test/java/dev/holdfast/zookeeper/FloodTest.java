package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Validity;
import dev.holdfast.util.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** ZooKeeper answers a session's calls in order, so heartbeats and renewals must not queue behind a flood. */
class FloodTest extends Scenario {

    @Test
    void aRenewalOvertakesTheRequestsThatWait() {
        ZooKeeperStore store = storeOf(clients.connect(builder -> builder.uri(zooKeeper.uri("", "?timeout=60s"))));
        resultOf(store.acquire(request(name, "c:0", Share.EXCLUSIVE)));
        AtomicInteger answered = new AtomicInteger();
        CompletableFuture<Integer> answeredFirst = new CompletableFuture<>();

        beforeAnyAnswer(store, () -> {
            for (int i = 1; i <= 2000; i++) {
                var unused = store.inspect(name + i, 1, 0).thenRun(answered::incrementAndGet);
            }
            var unused = store.renew(new Renewal(name, "c:0", 30_000, null))
                    .thenRun(() -> answeredFirst.complete(answered.get()));
        });

        assertThat(resultOf(answeredFirst)).isLessThan(1000);
        eventually(() -> assertThat(answered).hasValue(2000));
        resultOf(store.release(name, "c:0"));
    }

    @Test
    void renewalsThatAreDueTogetherShareAFewRequestsAndEachGetsItsOwnAnswer() {
        ZooKeeperStore store = storeOf(clients.connect(builder -> builder.uri(zooKeeper.uri("", "?timeout=60s"))));
        List<Renewal> renewals = IntStream.range(0, 1500)
                .mapToObj(i -> new Renewal(name + ":" + i, "c:" + i, 30_000, null))
                .toList();
        callForEach(renewals, renewal -> store.acquire(request(renewal.name(), renewal.id(), Share.EXCLUSIVE)));
        List<Integer> deleted = List.of(0, 700, 1499);
        deleted.forEach(i -> zooKeeper.delete(renewals.get(i).name()));
        List<CompletableFuture<Validity>> answers = new CopyOnWriteArrayList<>();
        long requestsBefore = zooKeeper.requestsReceived();

        beforeAnyAnswer(store, () -> {
            renewals.forEach(renewal -> answers.add(store.renew(renewal)));
            // This needs no request, and starts after all the others.
            store.renew(new Renewal(name, "c:unknown", 30_000, null)).join();
        });

        assertThat(IntStream.range(0, 1500)
                        .filter(i -> !resultOf(answers.get(i)).held()))
                .isEqualTo(deleted);
        assertThat(zooKeeper.requestsReceived() - requestsBefore).isLessThan(100);
        callForEach(renewals, renewal -> store.release(renewal.name(), renewal.id()));
    }

    @Test
    void aSessionBearsNineThousandLocksWithTheLongestIdsAndRefusesMoreThanItCouldEnd() {
        ZooKeeperStore store =
                storeOf(clients.connect(builder -> builder.uri(zooKeeper.uri("", "/flooded?timeout=90s"))));
        List<CompletableFuture<Answer>> answers = IntStream.range(0, 11_000)
                .mapToObj(i ->
                        store.acquire(request("order:" + i, "c".repeat(20) + ":" + ((1L << 62) - i), Share.EXCLUSIVE)))
                .toList();

        answers.subList(0, 9000).forEach(answer -> assertThat(resultOf(answer)).isInstanceOf(Answer.Granted.class));
        assertThat(failureOf(answers.get(10_999))).hasMessageContaining("one ZooKeeper session can bear");
    }

    @Test
    void thousandsOfReadersBehindAWriterCostNoOtherLease() {
        Holdfast client = clients.connect(builder -> builder.leaseTime(ofSeconds(6)));
        Lease unrelated = resultOf(client.getMutex(name + ":unrelated").acquireAsync());
        Lease writer = take(other);
        List<CompletableFuture<Lease>> readers = IntStream.range(0, 3000)
                .mapToObj(i -> client.getReadWriteLock(name).readSide().acquireAsync())
                .toList();
        within(ofSeconds(90), () -> assertThat(zooKeeper.nodes(name).size()).isEqualTo(3001));

        writer.close();

        List<Lease> leases = readers.stream()
                .map(reader -> resultWithin(ofSeconds(90), reader))
                .toList();
        assertThat(unrelated.isValid()).isTrue();
        assertThat(leases.stream().allMatch(Lease::isValid)).isTrue();
        leases.forEach(Lease::close);
        unrelated.close();
    }

    /** Runs the calls on the thread that hears the answers, so that none is heard before all are made. */
    private void beforeAnyAnswer(ZooKeeperStore store, Runnable calls) {
        eventually(() -> {
            Thread test = Thread.currentThread();
            boolean made = resultOf(store.holder(name).thenApply(holder -> {
                if (Thread.currentThread() == test) {
                    return false;
                }
                calls.run();
                return true;
            }));
            assertThat(made).isTrue();
        });
    }

    private static void callForEach(List<Renewal> renewals, Function<Renewal, CompletableFuture<?>> call) {
        resultWithin(ofSeconds(90), Futures.all(renewals.stream().map(call)));
    }
}
