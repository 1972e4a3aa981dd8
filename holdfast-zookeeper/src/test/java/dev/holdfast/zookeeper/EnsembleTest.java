package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.DiagnosableStore.Finding.Level;
import dev.holdfast.testkit.zookeeper.ZooKeeperEnsemble;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three server processes, and what happens to a holder when they fail. */
class EnsembleTest {
    private static final Duration ELECTION = ofSeconds(60);

    @AutoClose
    private static final ZooKeeperEnsemble ensemble = ZooKeeperEnsemble.start(3);

    private final String name = "order:" + UUID.randomUUID();

    @BeforeEach
    void mend() {
        ensemble.heal();
        ensemble.awaitAll();
    }

    @Test
    void theDeathOfTheLeaderLosesNothing() {
        try (Holdfast holder = outlastingAnElection();
                Holdfast other = outlastingAnElection()) {
            assertThat(resultOf(Scenario.storeOf(holder).examine()))
                    .contains(new Finding("ensemble", Level.OK, "3 servers vote, and 1 may fail.", ""));
            Lease lease = resultOf(holder.getMutex(name).acquireAsync());
            CompletableFuture<Lease> waiter = other.getMutex(name).acquireAsync();
            Waits.eventually(
                    () -> assertThat(holder.admin().inspect(name).waiters()).hasSize(1));

            int leader = ensemble.awaitLeader();
            ensemble.kill(leader);
            ensemble.awaitLeader();
            ensemble.restart(leader);
            Waits.within(
                    ELECTION,
                    () -> assertThatCode(() -> lease.extend(ofSeconds(1))).doesNotThrowAnyException());
            assertThat(waiter).isNotDone();
            lease.close();

            try (Lease next = resultWithin(ELECTION, waiter)) {
                assertThat(next.token()).isGreaterThan(lease.token());
            }
        }
    }

    @ParameterizedTest(name = "of the leader: {0}")
    @ValueSource(booleans = {false, true})
    void aHolderInTheMinorityIsToldBeforeAnotherIsGranted(boolean ofTheLeader) {
        int lonely = (ensemble.awaitLeader() + (ofTheLeader ? 0 : 1)) % 3;
        String majority = ZooKeeperEnsemble.uriOf(ensemble.port((lonely + 1) % 3), ensemble.port((lonely + 2) % 3));
        try (Holdfast other = Holdfast.connect(majority);
                Holdfast holder = Holdfast.builder()
                        .uri(ZooKeeperEnsemble.uriOf(ensemble.port(lonely)))
                        .leaseTime(Scenario.SESSION)
                        .build()) {
            Lease lease = resultOf(holder.getMutex(name).acquireAsync());
            CompletableFuture<Reason> loss = Scenario.lossOf(lease);
            CompletableFuture<Lease> waiter = queueUp(other.getMutex(name));
            CompletableFuture<Boolean> toldFirst = waiter.thenApply(granted -> loss.isDone() && !lease.isValid());
            // Long enough for the deadline to rest on heartbeats, and no longer on the connection.
            throughout(ofSeconds(2), lease::checkValid);

            ensemble.isolate(lonely);

            assertThat(resultWithin(ELECTION, toldFirst)).isTrue();
            try (Lease next = resultOf(waiter)) {
                assertThat(next.token()).isGreaterThan(lease.token());
            }
        }
    }

    /** A lease is rightly lost in an outage that outlasts its session, and on a busy machine an election can take 30 s. */
    private static Holdfast outlastingAnElection() {
        return Holdfast.builder()
                .uri(ensemble.uri() + "?timeout=30s")
                .leaseTime(ELECTION.multipliedBy(2))
                .outageLimit(ELECTION.multipliedBy(2))
                .build();
    }
}
