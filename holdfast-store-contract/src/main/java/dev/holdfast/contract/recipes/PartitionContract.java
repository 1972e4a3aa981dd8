package dev.holdfast.contract.recipes;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.Partitions;
import dev.holdfast.Partitions.Member;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.spi.InspectableStore;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Partitions that are shared among members. */
@Needs(InspectableStore.class)
public abstract class PartitionContract extends ContractBase {
    private final List<String> events = new CopyOnWriteArrayList<>();

    @Test
    void eachJoinAndLeaveEndsInBalanceAndMovesOnlyWhatItMust() {
        Holdfast client = quickClient();
        Member first = client.getPartitions(name, 7).join(listener("first"));
        awaitBalance(7, 7, first);
        Member second = quickClient().getPartitions(name, 7).join(listener("second"));
        awaitBalance(7, 3, first, second);
        Member third = client.getPartitions(name, 7).join(listener("third"));
        awaitBalance(7, 2, first, second, third);
        int partition = first.owned().iterator().next();
        Lease earlier = first.lease(partition).orElseThrow();
        assertThat(second.lease(partition)).isEmpty();

        first.close();

        assertThat(first.owned()).isEmpty();
        awaitBalance(7, 3, second, third);
        Lease later = second.lease(partition).or(() -> third.lease(partition)).orElseThrow();
        assertThat(earlier.isValid()).isFalse();
        assertThat(later.token()).isGreaterThan(earlier.token());
        assertThat(holderSeenBy(b, name + ":partition:" + partition).token()).hasValue(later.token());
        List.of(second, third).forEach(Member::close);
    }

    @Test
    void theNextOwnerStartsOnlyAfterTheWithdrawalHasReturnedAndTheLeaseLastsUntilThen() {
        CompletableFuture<Integer> withdrawing = new CompletableFuture<>();
        CompletableFuture<Boolean> drained = new CompletableFuture<>();
        Member first = quickClient().getPartitions(name, 2).join(listener("first", partition -> {
            withdrawing.complete(partition);
            resultOf(drained);
        }));
        awaitBalance(2, 2, first);
        List<Lease> leases =
                List.of(first.lease(0).orElseThrow(), first.lease(1).orElseThrow());

        Member second = quickClient().getPartitions(name, 2).join(listener("second"));
        int moving = resultOf(withdrawing);
        throughout(ofMillis(600), () -> {
            assertThat(first.owned()).containsExactly(1 - moving);
            assertThat(second.owned()).isEmpty();
            assertThat(leases).allMatch(Lease::isValid);
        });
        drained.complete(true);

        eventually(() -> assertThat(events).containsExactly("first withdrawn " + moving, "second assigned " + moving));
        assertThat(leases.get(moving).isValid()).isFalse();
        List.of(second, first).forEach(Member::close);
    }

    @Test
    void aLostPartitionIsWithdrawnAndTakenAgainWhileTheOthersStay() {
        try (Member member = quickClient().getPartitions(name, 3).join(listener("a"))) {
            awaitBalance(3, 3, member);
            Lease lost = member.lease(1).orElseThrow();

            store.delete(lost.name());

            eventually(() -> assertThat(events).containsExactly("a GONE_FROM_STORE 1", "a assigned 1"));
            assertThat(member.lease(1).orElseThrow().token()).isGreaterThan(lost.token());
        }
    }

    @Test
    void anotherCountIsRefusedUntilEveryMemberHasLeft() {
        // The longest name that is allowed.
        String longest = name + "x".repeat(1000 - name.length());
        try (Member member = a.getPartitions(longest, 2).join(listener("a"))) {
            awaitBalance(2, 2, member);
            assertThatThrownBy(b.getPartitions(longest, 3)::join)
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("3 partitions, but its members have 2");
            assertThat(member.owned()).hasSize(2);
        }
        events.clear();
        try (Member member = b.getPartitions(longest, 3).join(listener("b"))) {
            awaitBalance(3, 3, member);
        }
    }

    @Test
    void closingTheClientTellsItsMemberBeforeTheNextOwnerStarts() {
        Member first = a.getPartitions(name, 1).join(listener("a"));
        awaitBalance(1, 1, first);
        try (Member next = quickClient().getPartitions(name, 1).join(listener("b"))) {
            a.close();

            eventually(() -> assertThat(events).containsExactly("a CLIENT_CLOSED 0", "b assigned 0"));
            assertThat(first.owned()).isEmpty();
            assertThat(next.owned()).containsExactly(0);
            assertThatIllegalStateException().isThrownBy(a.getPartitions(name, 1)::join);
            first.close();
        }
    }

    @Test
    void aClientThatClosesWithAGraceWithdrawsItsPartitionsInOrderAndDoesNotSitItOut() {
        Holdfast client = quickClient();
        awaitBalance(1, 1, client.getPartitions(name, 1).join(listener("a")));

        client.close(ofMinutes(1));

        assertThat(events).containsExactly("a withdrawn 0");
    }

    /** Members read the roster at least as often as they renew. */
    private Holdfast quickClient() {
        return clients.connect(builder -> builder.renewalInterval(ofMillis(100)));
    }

    /** Waits until these members share all partitions evenly, after exactly this many assignments. */
    private void awaitBalance(int count, int moves, Member... members) {
        eventually(() -> {
            assertThat(Stream.of(members).flatMap(member -> member.owned().stream()))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.range(0, count).boxed().toList());
            int even = count / members.length;
            assertThat(members).allSatisfy(member -> assertThat(member.owned()).hasSizeBetween(even, even + 1));
            assertThat(events).filteredOn(event -> event.contains("assigned")).hasSize(moves);
        });
        events.clear();
    }

    private Partitions.Listener listener(String who) {
        return listener(who, partition -> {});
    }

    private Partitions.Listener listener(String who, IntConsumer withdrawing) {
        return new Partitions.Listener() {
            @Override
            public void assigned(int partition, Lease lease) {
                events.add(who + " assigned " + partition);
            }

            @Override
            public void withdrawn(int partition, Optional<LeaseLoss> loss) {
                withdrawing.accept(partition);
                events.add(who + " " + loss.map(lost -> lost.reason().name()).orElse("withdrawn") + " " + partition);
            }
        };
    }
}
