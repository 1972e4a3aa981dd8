package dev.holdfast.engine.history;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Contention;
import dev.holdfast.DistributedLock;
import dev.holdfast.History;
import dev.holdfast.Hold;
import dev.holdfast.HoldListener;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.internal.Probe;
import dev.holdfast.memory.MemoryControl;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the history says, on a clock that moves only when told to. */
class HistoryTest {
    private static final Duration DAY = ofHours(24);

    private final String uri = "memory:" + UUID.randomUUID() + "?clock=manual";

    @AutoClose
    private final Holdfast reader = Holdfast.connect(uri);

    @AutoClose
    private final Holdfast shop = recording("shop", "history=24h");

    private final MemoryControl clock = MemoryControl.of(reader);

    @Test
    void aReaderIsToldThatNothingWasEverRecorded() {
        take(reader, "unrecorded").close();
        assertThat(shop.admin().history("*", DAY, 10).keptSince()).isEmpty();

        take(shop, "x").close();

        History other = shop.admin().history("y", DAY, 10);
        assertThat(other.holds()).isEmpty();
        assertThat(other.keptSince()).contains(other.readAt().minus(DAY));
        assertThat(other.isFull()).isFalse();
    }

    @Test
    void timesAreByTheStoresClockAndAPeriodFindsWhoHeldAndWhoWaited() {
        clock.advance(ofHours(100));
        Instant start = reader.admin().history("*", DAY, 1).readAt();
        Lease first = take(shop, "x");
        clock.advance(ofSeconds(1));
        CompletableFuture<Lease> second = shop.getMutex("x").acquireAsync();
        clock.advance(ofSeconds(4));
        first.close();
        clock.advance(ofSeconds(3));
        second.join().close();

        assertThat(shop.admin().history("x", DAY, 10).holds())
                .extracting(Hold::asked, Hold::waited, hold -> hold.ended().orElseThrow())
                .containsExactly(
                        tuple(start, Duration.ZERO, start.plusSeconds(5)),
                        tuple(start.plusSeconds(1), ofSeconds(4), start.plusSeconds(8)));
        assertThat(tokensAt(start.plusMillis(500))).containsExactly(first.token());
        assertThat(tokensAt(start.plusSeconds(2)))
                .containsExactly(first.token(), second.join().token());
        assertThat(tokensAt(start.plusSeconds(6))).containsExactly(second.join().token());
        assertThat(tokensAt(start.plusSeconds(9))).isEmpty();
    }

    @Test
    void theLimitKeepsTheNewestAndANameIsNotTakenForAPattern() {
        for (String name : List.of("a\\b", "a:1", "a:2", "a:3", "b")) {
            take(shop, name).close();
            clock.advance(ofSeconds(1));
        }

        History some = shop.admin().history("a:*", DAY, 2);

        assertThat(some.holds()).extracting(Hold::name).containsExactly("a:2", "a:3");
        assertThat(some.hasMore()).isTrue();
        assertThat(shop.admin().history("a:?", DAY, 3).hasMore()).isFalse();
        assertThat(shop.admin().history("a\\b", DAY, 3).holds()).hasSize(1);
    }

    @Test
    void aHolderThatFellSilentIsHeldUntilItLapsesAndThenUnreportedUntilTheNextGrant() {
        Holdfast doomed = recording("doomed", "history=24h");
        take(doomed, "x");
        await().until(() -> !holds("x").isEmpty());
        MemoryControl.of(doomed).setReachable(false);
        assertThat(holds("x")).extracting(Hold::state).containsExactly(Hold.State.HELD);

        clock.advance(ofSeconds(40));
        doomed.close();
        take(shop, "x").close();
        clock.advance(ofHours(1));

        List<Hold> holds = holds("x");
        assertThat(holds).extracting(Hold::state).containsExactly(Hold.State.UNREPORTED, Hold.State.RELEASED);
        assertThat(holds.get(0).ended()).isEqualTo(holds.get(1).granted());
        assertThat(shop.admin().history("x", ofMinutes(59), 10).holds()).isEmpty();
    }

    @Test
    void aRevocationThatItsHolderNeverReportsIsRecordedByWhoeverRevokes() {
        Lease lease = take(shop, "x");
        await().until(() -> !holds("x").isEmpty());
        MemoryControl.of(shop).setReachable(false);

        reader.admin().revoke("x", lease.id(), "frozen");
        clock.advance(ofSeconds(1));

        assertThat(reader.admin().history("x", DAY, 10).holds())
                .extracting(Hold::state, Hold::explanation)
                .containsExactly(tuple(Hold.State.REVOKED, Optional.of("frozen")));
    }

    @Test
    void aFrozenHoldersLeaseEndsAtItsDeadlineAndNotWhenItWakes() {
        Instant start = now();
        Lease frozen = take(shop, "x");
        clock.pause(ofMinutes(10));
        assertThat(frozen.isValid()).isFalse();

        Hold hold = holds("x").get(0);
        assertThat(hold.lossReason()).contains(LeaseLoss.Reason.DEADLINE_PASSED);
        assertThat(hold.ended().orElseThrow()).isBetween(start.plusSeconds(29), start.plusSeconds(30));
        assertThat(tokensAt(start.plusSeconds(60))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReleaseByOwnerIdIsRecordedAlthoughTheHolderHasGone(boolean metered) {
        if (metered) {
            ((EngineAccess) shop).attach((name, mode) -> Probe.Watch.NONE);
        }
        try (Holdfast gone = recording("gone", "history=24h")) {
            assertThat(gone.getMutex("x").ownedBy("order-7").tryAcquire()).isPresent();
            gone.admin().history("x", DAY, 1);
            MemoryControl.of(gone).setReachable(false);
            take(shop, "earlier in the batch").close();
            clock.advance(ofSeconds(5));
            Instant released = now();

            assertThat(shop.getMutex("x").release("order-7")).isTrue();
            clock.advance(ofSeconds(5));

            assertThat(holds("x"))
                    .extracting(Hold::state, Hold::ended)
                    .containsExactly(tuple(Hold.State.REVOKED, Optional.of(released)));
        }
    }

    @Test
    void aForcedReleaseIsPutDownToTheLeaseThatTheGrantWasHandedOnTo() {
        Lease blocker = take(reader, "x");
        CompletableFuture<Lease> first = shop.getMutex("x").acquireAsync();
        CompletableFuture<Lease> second = shop.getMutex("x").acquireAsync();
        blocker.close();
        first.join().close();
        long token = second.join().token();
        assertThat(holds("x")).hasSize(2);
        MemoryControl.of(shop).setReachable(false);

        reader.admin().forceRelease("x", "frozen");

        assertThat(reader.admin().history("x", DAY, 10).holds())
                .extracting(hold -> hold.token().orElseThrow(), Hold::state)
                .containsExactly(tuple(token - 1, Hold.State.RELEASED), tuple(token, Hold.State.REVOKED));
    }

    @Test
    void inAPeriodWithAnEndTheLimitLeavesOutRefusalsBeforeHolders() {
        Instant start = now();
        Lease ended = take(shop, "x");
        refuse("x", 5);
        ended.close();
        Lease held = take(shop, "x");
        refuse("x", 5);

        History period = shop.admin().history("x", start, now(), 3);

        assertThat(period.holds())
                .extracting(hold -> hold.token().orElse(0), Hold::asked)
                .containsExactly(
                        tuple(ended.token(), start), tuple(held.token(), start.plusSeconds(5)), tuple(0L, now()));
        assertThat(period.hasMore()).isTrue();
        assertThat(shop.admin().history("x", Instant.MIN, Instant.MAX, 3).holds())
                .allMatch(hold -> hold.state() == Hold.State.NOT_GRANTED);
    }

    @Test
    void aNameThatWasKeptAfterItsReleaseIsShownUntilThatEndedOrWasCutShort() {
        Instant start = now();
        Lease lease = take(shop, "x");
        lease.closeAfter(ofMinutes(5));
        clock.advance(ofMinutes(2));

        assertThat(holds("x"))
                .extracting(Hold::state, Hold::ended, Hold::explanation)
                .containsExactly(tuple(
                        Hold.State.RELEASED, Optional.of(start), Optional.of("kept until " + start.plusSeconds(300))));
        assertThat(tokensAt(start.plusSeconds(299))).containsExactly(lease.token());
        assertThat(tokensAt(start.plusSeconds(301))).isEmpty();

        reader.admin().forceRelease("x", "too long");

        assertThat(holds("x").get(0).explanation()).contains("kept until " + start.plusSeconds(120));
        assertThat(tokensAt(start.plusSeconds(121))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRefusedStepOfAMultiLockIsRecordedUnderItsCallersThread(boolean metered) {
        if (metered) {
            ((EngineAccess) shop).attach((name, mode) -> Probe.Watch.NONE);
        }
        clock.holdElsewhere("y");

        CompletableFuture<Lease> call = shop.getMultiLock("x", "y").acquireAsync(ofSeconds(1));
        await().until(() -> {
            clock.advance(ofSeconds(1));
            return call.isDone();
        });

        assertThat(holds("y"))
                .extracting(Hold::state, Hold::thread)
                .containsOnly(
                        tuple(Hold.State.NOT_GRANTED, Thread.currentThread().getName()));
    }

    @Test
    void repeatsOfManyOpenLeasesDoNotPushOutOtherRecords() {
        try (Holdfast many = recording("many", "history=1m&historySize=1MB")) {
            IntStream.range(0, 700).forEach(i -> take(many, i + "n".repeat(990)));
            for (int second = 0; second < 70; second += 5) {
                if (second == 20) {
                    take(many, "short").close();
                }
                // Each reading has the recorder take a turn.
                IntStream.range(0, 8).forEach(i -> many.admin().history("none", DAY, 1));
                clock.advance(ofSeconds(5));
            }

            assertThat(many.admin().history("short", DAY, 1).holds()).hasSize(1);
        }
    }

    @Test
    void aReleaseThatFindsTheGrantGoneIsALoss() {
        Lease lease = take(shop, "x");
        clock.delete("x");
        assertThatThrownBy(lease::close).isInstanceOf(LeaseLostException.class);

        assertThat(holds("x"))
                .extracting(Hold::state, Hold::lossReason)
                .containsExactly(tuple(Hold.State.LOST, Optional.of(LeaseLoss.Reason.GONE_FROM_STORE)));
    }

    @Test
    void oldHoldsExpireButALeaseThatOutlivesTheHistoryStaysInIt() {
        try (Holdfast brief = recording("brief", "history=1m")) {
            take(brief, "short").close();
            take(brief, "long");
            for (int i = 0; i < 10; i++) {
                brief.admin().history("*", DAY, 1);
                clock.advance(ofSeconds(20));
            }

            assertThat(brief.admin().history("*", DAY, 10).holds())
                    .extracting(Hold::name, Hold::state)
                    .containsExactly(tuple("long", Hold.State.HELD));
        }
    }

    @Test
    void whileTheStoreTakesNothingTheBufferIsBoundedAndTheHistorySaysWhatWasDropped() {
        String name = "n".repeat(1000);
        MemoryControl.of(shop).setReachable(false);
        for (int i = 0; i < 6000; i++) {
            assertThatThrownBy(() -> shop.getMutex(name).tryAcquire()).isInstanceOf(StoreUnavailableException.class);
        }
        assertThatThrownBy(() -> holds(name)).isInstanceOf(StoreUnavailableException.class);
        MemoryControl.of(shop).setReachable(true);

        await().untilAsserted(() -> {
            History history = shop.admin().history(name, DAY, 10_000);
            assertThat(history.dropped()).isGreaterThan(1000);
            assertThat(history.holds().size() + history.dropped()).isEqualTo(6000);
        });
    }

    @Test
    void everyCallOfManyThreadsIsRecordedOnceBesideTheMeters() throws InterruptedException {
        AtomicInteger metered = new AtomicInteger();
        ((EngineAccess) shop).attach((name, mode) -> new Probe.Watch() {
            @Override
            public void leaseEnded(long nanos, LeaseLoss.@Nullable Reason loss) {
                metered.incrementAndGet();
            }
        });
        Runnable work = () -> IntStream.range(0, 2000).forEach(i -> {
            DistributedLock lock = shop.getLock("hot");
            lock.lock();
            try {
                lock.currentLease().checkValid();
            } finally {
                lock.unlock();
            }
        });
        List<Thread> threads = Stream.generate(() -> new Thread(work)).limit(4).toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }

        assertThat(metered).hasValue(8000);
        assertThat(holds("hot")).hasSize(8000).allMatch(hold -> hold.state() == Hold.State.RELEASED);
        assertThat(holds("hot")).extracting(Hold::token).doesNotHaveDuplicates();
    }

    @Test
    void theHistoryAndTheClientItselfRankNamesByTheirWaiting() {
        EngineAccess.OwnWaits own = ((EngineAccess) shop).rankOwnWaits();
        for (String name : List.of("warm", "hot", "hot")) {
            Lease lease = take(reader, name);
            var unused = shop.getMutex(name).acquireAsync(ofSeconds(2));
            clock.advance(ofSeconds(3));
            lease.close();
        }

        for (List<Contention> ranking : List.of(shop.admin().contention("*", DAY, 5), own.top("*", DAY, 5))) {
            assertThat(ranking)
                    .extracting(
                            Contention::name, Contention::notGranted, Contention::totalWait, Contention::longestWait)
                    .containsExactly(
                            tuple("hot", 2L, ofSeconds(4), ofSeconds(2)),
                            tuple("warm", 1L, ofSeconds(2), ofSeconds(2)));
        }
        clock.advance(ofMinutes(10));
        assertThat(shop.admin().contention("*", ofMinutes(5), 5)).isEmpty();
        assertThat(own.top("*", ofMinutes(5), 5)).isEmpty();
    }

    @Test
    void aListenerThatHangsOrThrowsHoldsUpNoLockAndIsToldWhatItMissed() {
        CompletableFuture<Boolean> go = new CompletableFuture<>();
        AtomicLong heard = new AtomicLong();
        AtomicLong missed = new AtomicLong();
        HoldListener slow = new HoldListener() {
            @Override
            public void onHold(Hold hold) {
                go.join();
                if (heard.incrementAndGet() == 1) {
                    throw new IllegalStateException("expected by the test");
                }
            }

            @Override
            public void onDropped(long count) {
                missed.addAndGet(count);
            }
        };
        try (Holdfast audited =
                Holdfast.builder().uri(uri).addHoldListener(slow).build()) {
            for (int i = 0; i < 40_000; i++) {
                take(audited, "x").close();
            }
            assertThat(audited.admin().history("*", DAY, 1).keptSince()).isEmpty();
            go.complete(true);
            await().until(() -> heard.get() + missed.get() == 80_000);
        }
        assertThat(heard).hasValueLessThanOrEqualTo(CallInbox.CAPACITY + 1);
    }

    @ParameterizedTest
    @CsvSource({
        "history=24, history is \"24\"",
        "history=0h, 1m to 365d",
        "history=999999999d, 1m to 365d",
        "history=1h&historySize=1GB, 1MB to 1024MB",
        "historySize=8MB, without history"
    })
    void aBadSettingIsRefused(String parameters, String words) {
        assertThatThrownBy(() -> recording("x", parameters))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(words);
    }

    private Instant now() {
        return reader.admin().history("none", DAY, 1).readAt();
    }

    private void refuse(String name, int times) {
        for (int i = 0; i < times; i++) {
            clock.advance(ofSeconds(1));
            assertThat(shop.getMutex(name).tryAcquire()).isEmpty();
        }
    }

    private List<Long> tokensAt(Instant time) {
        return reader.admin().history("x", time, time, 10).holds().stream()
                .map(hold -> hold.token().orElseThrow())
                .toList();
    }

    private List<Hold> holds(String name) {
        return shop.admin().history(name, DAY, 10_000).holds();
    }

    private Holdfast recording(String name, String parameters) {
        return Holdfast.builder().uri(uri + "&" + parameters).clientName(name).build();
    }

    private static Lease take(Holdfast client, String name) {
        return client.getMutex(name).tryAcquire().orElseThrow();
    }
}
