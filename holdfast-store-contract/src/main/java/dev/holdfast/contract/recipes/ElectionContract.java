package dev.holdfast.contract.recipes;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdfast.Election.Candidate;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.LockOptions;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.ElectionEvents;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** One leader at a time. */
public abstract class ElectionContract extends ContractBase {
    private final ElectionEvents events = new ElectionEvents();

    @Test
    void aLeaderKeepsOfficePastItsLeaseTimeAndAnyoneCanSeeIt() throws InterruptedException {
        ifInspectable(() -> assertThat(b.getElection(name).leader()).isEmpty());
        try (Candidate leader = a.getElection(name, SHORT).join(events.of("a"))) {
            Lease term = leader.awaitLeadership();
            try (Candidate other = b.getElection(name).join(events.of("b"))) {
                assertThat(other.awaitLeadership(ofMillis(1200))).isEmpty();
                assertThat(other.isLeader()).isFalse();
            }

            assertThat(leader.lease()).containsSame(term);
            ifInspectable(() -> {
                LockHolder seen = b.getElection(name).leader().orElseThrow();
                assertThat(seen.clientName()).hasValue("client-a");
                assertThat(seen.token()).hasValue(term.token());
            });
        }
        events.await("a elected", "a resigned");
        ifInspectable(() -> assertThat(b.getElection(name).leader()).isEmpty());
    }

    @Test
    void resigningGivesEveryoneElseATurnFirst() throws InterruptedException {
        Candidate first = leading(a, "a1", LockOptions.defaults());
        Candidate second = a.getElection(name).join(events.of("a2"));
        awaitPlaces(1);
        Candidate third = b.getElection(name).join(events.of("b"));
        List<Long> tokens = new ArrayList<>();

        for (Candidate next : List.of(first, second, third)) {
            tokens.add(next.awaitLeadership(WAIT_LIMIT).orElseThrow().token());
            awaitPlaces(2);
            next.resign();
            assertThat(next.isLeader()).isFalse();
        }

        events.await("a1 elected", "a1 resigned", "a2 elected", "a2 resigned", "b elected", "b resigned", "a1 elected");
        assertThat(tokens).isSorted().doesNotHaveDuplicates();
        List.of(third, second, first).forEach(Candidate::close);
    }

    @Test
    void aLeaderThatLosesItsLeaseIsDeposedAndReturnsToTheRace() throws InterruptedException {
        try (Candidate leader = leading(a, "a", SHORT)) {
            Lease lost = leader.lease().orElseThrow();

            store.delete(name);

            events.await("a elected", "a GONE_FROM_STORE", "a elected");
            assertThat(leader.awaitLeadership().token()).isGreaterThan(lost.token());
        }
    }

    @Test
    void givingUpAWaitKeepsTheCandidateInTheRaceAndClosingEndsBoth() {
        Lease held = take(b);
        Candidate candidate = a.getElection(name).join();
        Caller<Lease> caller = Caller.call(candidate::awaitLeadership).parked();
        caller.interrupt();
        assertThat(caller.failure()).isInstanceOf(InterruptedException.class);
        candidate.awaitLeadershipAsync().cancel(false);
        CompletableFuture<Lease> elected = candidate.awaitLeadershipAsync();
        held.close();
        Lease term = resultOf(elected);

        CompletableFuture<Lease> rival = queueAt(1, b.getMutex(name));
        term.close();
        CompletableFuture<Lease> never = candidate.awaitLeadershipAsync();
        candidate.close();

        assertThat(failureOf(never)).isInstanceOf(IllegalStateException.class);
        resultOf(rival).close();
    }

    @Test
    void closingTheClientDeposesItsLeaderBeforeTheNextIsElected() throws InterruptedException {
        Candidate leader = leading(a, "a", LockOptions.defaults());
        Candidate next = b.getElection(name).join(events.of("b"));

        a.close();

        events.await("a elected", "a CLIENT_CLOSED", "b elected");
        assertThat(failureOf(leader.awaitLeadershipAsync())).isInstanceOf(IllegalStateException.class);
        assertThatIllegalStateException().isThrownBy(a.getElection(name)::join);
        next.close();
    }

    private Candidate leading(Holdfast client, String who, LockOptions options) throws InterruptedException {
        Candidate candidate = client.getElection(name, options).join(events.of(who));
        assertThat(candidate.awaitLeadership(WAIT_LIMIT)).isPresent();
        return candidate;
    }
}
