package dev.holdfast.engine.partitions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockOptions;
import dev.holdfast.Partitions;
import dev.holdfast.Partitions.Member;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Members, their listeners and their failures, on a clock that moves only when told. */
class PartitionTimingTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node a = world.addNode();
    private final Node b = world.addNode();
    private final List<String> events = new CopyOnWriteArrayList<>();

    @Test
    void aCutOffMemberHearsFirstAndGetsAShareBackAfterALongOutage() {
        Member first = join(a, 1, listener("a"));
        Member second = join(b, 1, listener("b"));

        a.trips = () -> Trip.LOST;
        world.advance(ofMillis(29_600));
        assertThat(events).containsExactly("a assigned", "a DEADLINE_PASSED");
        world.advance(ofSeconds(3));
        assertThat(second.owned()).containsExactly(0);

        world.advance(ofMinutes(2));
        a.trips = () -> Trip.INSTANT;
        world.advance(ofSeconds(10));
        assertThat(first.owned()).isEmpty();
        second.close();
        world.advance(ofSeconds(3));
        assertThat(events)
                .containsExactly("a assigned", "a DEADLINE_PASSED", "b assigned", "b withdrawn", "a assigned");
    }

    @Test
    void anOutageThatIsShorterThanALeaseMovesNothing() {
        join(a, 8, listener("a"));
        join(b, 8, listener("b"));
        world.advance(ofSeconds(10));
        events.clear();

        Stream.of(a, b).forEach(node -> node.trips = () -> Trip.LOST);
        world.advance(ofSeconds(15));
        Stream.of(a, b).forEach(node -> node.trips = () -> Trip.INSTANT);
        world.advance(ofMinutes(1));

        assertThat(events).isEmpty();
    }

    @Test
    void aMemberThatWasFrozenOwnsItsPartitionsAgainOnlyUnderNewTokens() {
        Member member = join(a, 2, listener("a"));
        Lease before = member.lease(1).orElseThrow();

        world.pause(ofSeconds(31));
        assertThat(before.isValid()).isFalse();
        world.advance(ofSeconds(10));

        assertThat(member.owned()).containsExactly(0, 1);
        assertThat(member.lease(1).orElseThrow().token()).isGreaterThan(before.token());
        assertThat(Collections.frequency(events, "a DEADLINE_PASSED")).isEqualTo(2);
    }

    @Test
    void aRevokedMemberLosesEveryPartitionWithThatReasonAndJoinsAgain() {
        Member member = join(a, 2, listener("a"));
        events.clear();

        b.client.admin().forceRelease("x:members", "moving house");
        world.advance(ofSeconds(3));

        assertThat(events).containsExactlyInAnyOrder("a REVOKED", "a REVOKED", "a assigned", "a assigned");
        assertThat(member.owned()).hasSize(2);
    }

    @Test
    void aMemberThatTheStoreHasForgottenFindsOutBeforeItsNextRenewal() {
        try (Holdfast client = Holdfast.connect("memory:partitions-forgotten?clock=manual")) {
            client.getPartitions("x", 1).join(listener("a"));
            MemoryControl.of(client).advance(ZERO);

            MemoryControl.of(client).delete("x:members");
            MemoryControl.of(client).advance(ofSeconds(3));

            assertThat(events).containsExactly("a assigned", "a GONE_FROM_STORE", "a assigned");
        }
    }

    @Test
    void aPartitionThatSomethingElseHoldsIsTakenOnceItIsFree() {
        Lease foreign = b.client.getMutex("x:partition:2").tryAcquire().orElseThrow();
        Member member = join(a, 4, listener("a"));
        world.advance(ofMinutes(1));
        assertThat(member.owned()).containsExactly(0, 1, 3);

        foreign.close();
        world.advance(ofSeconds(1));

        assertThat(member.owned()).containsExactly(0, 1, 2, 3);
    }

    @Test
    void aFixedLeaseOrAMaximumHoldTimeEndsEachOwnershipButNotTheMembership() {
        a.client
                .getPartitions("x", 1, LockOptions.defaults().withFixedLease(ofSeconds(3)))
                .join(listener("a"));
        b.client
                .getPartitions("y", 1, LockOptions.defaults().withMaxHoldTime(ofSeconds(4)))
                .join(listener("b"));
        world.advance(ZERO);
        List<Object> members = List.of(idOf("x:members"), idOf("y:members"));
        events.clear();

        world.advance(ofSeconds(5));

        assertThat(events).containsExactly("a DEADLINE_PASSED", "a assigned", "b MAX_HOLD_REACHED", "b assigned");
        assertThat(List.<Object>of(idOf("x:members"), idOf("y:members"))).isEqualTo(members);
    }

    @Test
    void aPartitionWhoseAssignmentThrowsIsWithdrawnAndTriedAgainWhileTheOthersStay() {
        AtomicBoolean broken = new AtomicBoolean(true);
        Member member =
                join(a, 3, listener("a", (partition, lease) -> throwIf(partition == 1 && broken.get()), any -> {}));
        world.advance(ofMillis(999));
        assertThat(events).containsExactlyInAnyOrder("a assigned", "a assigned", "a assigned", "a withdrawn");
        assertThat(member.owned()).containsExactly(0, 2);

        broken.set(false);
        world.advance(ofMillis(501));

        assertThat(member.owned()).containsExactly(0, 1, 2);
    }

    @Test
    void aMemberWhoseListenerAcceptsNothingLeavesItsShareToTheOthersForAWhile() {
        AtomicBoolean broken = new AtomicBoolean(true);
        Member healthy = join(b, 2, listener("b"));
        Member sick = join(a, 2, listener("a", (partition, lease) -> throwIf(broken.get()), any -> {}));

        world.advance(ofSeconds(15));
        assertThat(healthy.owned()).hasSize(2);

        broken.set(false);
        world.advance(ofSeconds(35));
        assertThat(sick.owned()).hasSize(1);
    }

    @Test
    void aMemberWhoseListenerAcceptsOnlySomeKeepsThoseAndSaysThatTheRestAreUnworked() {
        AtomicBoolean full = new AtomicBoolean();
        Member healthy = join(b, 6, listener("b"));
        Member sick = join(a, 6, listener("a", (partition, lease) -> throwIf(full.get()), any -> {}));
        Member leaving = join(world.addNode(), 6, listener("c"));
        world.advance(ofSeconds(10));
        Set<Integer> accepted = sick.owned();
        full.set(true);
        leaving.close();

        assertThat(warningsIn(50))
                .singleElement()
                .asString()
                .contains("\"x\" works on only 2 of its 3 partitions", "stay unworked");
        assertThat(warningsIn(30)).hasSize(1);
        assertThat(sick.owned()).isEqualTo(accepted);
        assertThat(healthy.owned()).hasSize(3);

        full.set(false);
        assertThat(warningsIn(120)).isEmpty();
        assertThat(sick.owned()).hasSize(3);
    }

    @Test
    void aPartitionThatEveryListenerRejectsMovesNoOtherAndIsNamedInTheLog() {
        BiConsumer<Integer, Lease> poisoned = (partition, lease) -> throwIf(partition == 4);
        List<Member> members = Stream.of(a, b)
                .map(node -> join(node, 6, listener("any", poisoned, any -> {})))
                .toList();
        world.advance(ofSeconds(15));
        List<Lease> leases = members.stream()
                .flatMap(member -> member.owned().stream().flatMap(partition -> member.lease(partition).stream()))
                .toList();

        assertThat(warningsIn(60)).singleElement().asString().contains("last for partition 4");
        assertThat(leases).hasSize(5).allMatch(Lease::isValid);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMemberBelowItsQuotaPausesBetweenReadsThatFailOrDoNotListIt(boolean failing) {
        Lease foreign = b.client.getMutex("x:partition:1").tryAcquire().orElseThrow();
        Member member = join(a, 2, listener("a"));
        a.sent.clear();
        a.trips = () -> {
            // The limit ends a spin, which would keep the clock from moving.
            if (a.sent.size() > 200 || a.sent.get(a.sent.size() - 1).equals("renew")) {
                return Trip.LOST;
            } else if (failing) {
                throw new StoreUnavailableException("refused at once");
            }
            return Trip.INSTANT;
        };
        if (!failing) {
            a.deaf = true;
            String permit = world.holders("x:members").get(0).entry().id();
            assertThat(b.revoke("x:members", permit, "unheard")).isCompletedWithValue(true);
        }

        world.advance(ofSeconds(6));
        assertThat(Collections.frequency(a.sent, "inspect")).isBetween(3, 4);

        a.trips = () -> Trip.INSTANT;
        foreign.close();
        world.advance(ofSeconds(10));
        assertThat(member.owned()).containsExactly(0, 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLossWhileAWithdrawalIsDelayedIsReported(boolean noticedBefore) {
        CompletableFuture<Lease> working = new CompletableFuture<>();
        BiConsumer<Integer, Lease> freezes = (partition, lease) -> {
            working.complete(lease);
            assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
            world.pause(ofSeconds(31));
            if (noticedBefore) {
                assertThat(lease.isValid()).isFalse();
            }
        };
        Member member = a.client.getPartitions("x", 1).join(listener("a", freezes, any -> {}));
        working.join();

        member.close();
        world.advance(ZERO);

        assertThat(events).containsExactly("a assigned", "a DEADLINE_PASSED");
    }

    @Test
    void aWithdrawalThatThrowsStillFreesThePartition() {
        Member member = join(a, 1, listener("a", (partition, lease) -> {}, any -> throwIf(true)));

        member.close();

        assertThat(events).containsExactly("a assigned", "a withdrawn");
        assertThat(world.namesInStore()).isZero();
    }

    @Test
    void aListenerThatStaysInAssignedIsInterruptedByTheWithdrawal() {
        CompletableFuture<Lease> working = new CompletableFuture<>();
        BiConsumer<Integer, Lease> stays = (partition, lease) -> {
            working.complete(lease);
            assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
            events.add("a interrupted");
        };
        Member member = a.client.getPartitions("x", 1).join(listener("a", stays, any -> {}));
        working.join();

        member.close();

        assertThat(events).containsExactly("a assigned", "a interrupted", "a withdrawn");
    }

    @Test
    void aListenerMayCloseItsOwnMember() {
        CompletableFuture<Member> member = new CompletableFuture<>();
        BiConsumer<Integer, Lease> leaves = (partition, lease) -> {
            member.join().close();
            events.add("a returns, interrupted: " + Thread.interrupted());
        };

        member.complete(a.client.getPartitions("x", 1).join(listener("a", leaves, any -> {})));
        world.advance(ofSeconds(1));

        assertThat(events).containsExactly("a assigned", "a returns, interrupted: false", "a withdrawn");
        assertThat(world.namesInStore()).isZero();
        assertThat(world.timersSet()).isZero();
    }

    @Test
    void closingAPartitionsLeaseWithdrawsItAndItIsAssignedAgain() {
        Member member = join(a, 1, listener("a"));

        member.lease(0).orElseThrow().close();
        assertThat(member.owned()).isEmpty();
        world.advance(ofSeconds(1));

        assertThat(events).containsExactly("a assigned", "a withdrawn", "a assigned");
    }

    @Test
    void aPartitionThatIsClosedAfterATimeRestsForThatLong() {
        Member member = join(a, 1, listener("a"));

        member.lease(0).orElseThrow().closeAfter(ofSeconds(20));
        world.advance(ofSeconds(19));
        assertThat(events).containsExactly("a assigned", "a withdrawn");
        world.advance(ofSeconds(3));

        assertThat(member.owned()).containsExactly(0);
    }

    @Test
    void anotherCountThatAnOutageHidIsThrownByOwnedUntilThoseMembersHaveLeft() {
        try (Holdfast early = Holdfast.connect("memory:partitions-count?clock=manual");
                Holdfast late = Holdfast.connect("memory:partitions-count?clock=manual")) {
            MemoryControl control = MemoryControl.of(late);
            Member old = early.getPartitions("x", 2).join();
            control.setReachable(false);
            Member member = late.getPartitions("x", 3).join();
            assertThat(member.owned()).isEmpty();

            control.setReachable(true);
            control.advance(ofSeconds(3));
            assertThatThrownBy(member::owned)
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("3 partitions, but its members have 2");

            old.close();
            control.advance(ofSeconds(3));
            assertThat(member.owned()).containsExactly(0, 1, 2);
        }
    }

    @Test
    void ofTwoCountsThatFindTheGroupEmptyAtOnceTheStoreRefusesOne() {
        List<Member> members = Stream.of(a, b)
                .map(node -> {
                    node.trips = () -> {
                        // Both read the roster before either has its permit. The first call fails, so that join
                        // returns.
                        node.trips = () -> new Trip(ofMillis(10), ofMillis(10));
                        throw new IllegalStateException("not yet");
                    };
                    return node.client.getPartitions("x", node == a ? 2 : 3).join();
                })
                .toList();

        world.advance(ofSeconds(3));

        assertThat(Stream.of(a, b)).allMatch(node -> node.sent.contains("acquire"));
        assertThat(members.stream().map(PartitionTimingTest::ownedOrRefusal))
                .satisfiesOnlyOnce(said -> assertThat(said).startsWith("[0, 1"))
                .satisfiesOnlyOnce(said -> assertThat(said).contains("Give every member the same count"));
    }

    @Test
    void aStoppedClientLosesItsPartitionsAndTakesThemAgainWhenItRestarts() {
        try (Holdfast client = Holdfast.connect("memory:partitions-stopped?clock=manual");
                Holdfast other = Holdfast.connect("memory:partitions-stopped?clock=manual")) {
            EngineAccess engine = (EngineAccess) client;
            client.getPartitions("x", 1).join(listener("a"));
            MemoryControl.of(other).advance(ZERO);
            assertThat(engine.namesInUse()).as("what a shutdown waits for").isZero();

            engine.disconnect();
            MemoryControl.of(other).advance(ofSeconds(10));
            assertThat(events).containsExactly("a assigned", "a CLIENT_CLOSED");

            engine.reconnect();
            while (engine.connectedStore().isEmpty()) {
                MemoryControl.of(other).advance(ofMillis(10));
            }
            MemoryControl.of(other).advance(ofSeconds(3));
            assertThat(events).containsExactly("a assigned", "a CLIENT_CLOSED", "a assigned");
        }
    }

    @Test
    void atRestAMemberOnlyRenewsAndReadsTheRoster() {
        join(a, 100, listener("a"));
        join(b, 100, listener("b"));
        world.advance(ofSeconds(10));
        b.sent.clear();

        world.advance(ofSeconds(20));

        assertThat(b.sent).containsOnly("renew", "inspect");
        assertThat(Collections.frequency(b.sent, "inspect")).isEqualTo(10);
        assertThat(Collections.frequency(b.sent, "renew")).isBetween(2 * 51, 3 * 51);
        assertThat(world.timersSet() - world.namesInStore())
                .as("timers besides the store's: each lease's renewal, and one for each member")
                .isEqualTo(102 + 2);
    }

    @Test
    void badInputIsRefusedWithItsCause() {
        Member member = join(a, 4, listener("a"));

        assertThatIllegalArgumentException().isThrownBy(() -> member.lease(4)).withMessageContaining("0 to 3");
        assertThatIllegalArgumentException().isThrownBy(() -> member.lease(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> a.client.getPartitions("x", 0));
        assertThatIllegalArgumentException().isThrownBy(() -> a.client.getPartitions("x", 16_385));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> a.client.getPartitions("x", 4).join(null));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> a.client.getPartitions("x".repeat(1001), 4))
                .withMessageContaining("1,000");
        Set<Integer> owned = member.owned();
        assertThatThrownBy(owned::clear).isInstanceOf(UnsupportedOperationException.class);
    }

    private static String ownedOrRefusal(Member member) {
        try {
            return member.owned().toString();
        } catch (ConfigurationException e) {
            return e.getMessage();
        }
    }

    private static void throwIf(boolean broken) {
        if (broken) {
            throw new IllegalStateException("A listener's own trouble");
        }
    }

    /** Lets this many seconds pass, and returns what members have warned of in that time. */
    private List<String> warningsIn(int seconds) {
        PrintStream realLog = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            world.advance(ofSeconds(seconds));
        } finally {
            System.setErr(realLog);
        }
        return log.toString(UTF_8)
                .lines()
                .filter(line -> line.contains("A member of"))
                .toList();
    }

    private Optional<String> idOf(String name) {
        return world.holder(name).orElseThrow().leaseId();
    }

    private Member join(Node node, int count, Partitions.Listener listener) {
        Member member = node.client.getPartitions("x", count).join(listener);
        world.advance(ZERO);
        return member;
    }

    private Partitions.Listener listener(String who) {
        return listener(who, (partition, lease) -> {}, partition -> {});
    }

    private Partitions.Listener listener(String who, BiConsumer<Integer, Lease> onAssigned, IntConsumer onWithdrawn) {
        return new Partitions.Listener() {
            @Override
            public void assigned(int partition, Lease lease) {
                events.add(who + " assigned");
                onAssigned.accept(partition, lease);
            }

            @Override
            public void withdrawn(int partition, Optional<LeaseLoss> loss) {
                events.add(who + " " + loss.map(lost -> lost.reason().name()).orElse("withdrawn"));
                onWithdrawn.accept(partition);
            }
        };
    }
}
