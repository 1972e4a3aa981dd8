package dev.holdfast.memory.store;

import static dev.holdfast.contract.support.Waits.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockOptions;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.Clients;
import dev.holdfast.contract.support.Losses;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the engine logs of a loss. The contract suite leaves that out, since it cannot choose its user's logger. */
class LossLogTest {
    private static final String NAME = "report";
    private static final LockOptions SHORT = LockOptions.defaults().withLeaseTime(ofSeconds(1));

    private final MemoryFixture store = new MemoryFixture("memory:log");
    private final Clients clients = new Clients(store);
    private final Holdfast client = clients.connect();

    @AfterEach
    void close() {
        try (store) {
            clients.close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachLossIsLoggedOnce(Reason reason) {
        Lease lease = lose(reason);
        Losses.of(lease).await(reason);

        // Closing would be a second occasion to announce it.
        client.close();
        eventually(() -> assertThat(clients.logged("was lost"))
                .singleElement()
                .asString()
                .contains(reason == Reason.REVOKED ? "INFO" : "WARN", NAME, "token " + lease.token(), reason.name()));
    }

    @Test
    void aListenerThatThrowsIsLogged() {
        lose(Reason.MAX_HOLD_REACHED).onLost(loss -> {
            throw new IllegalStateException("A bug in the listener");
        });
        eventually(() -> assertThat(clients.logged("A bug in the listener")).hasSize(1));
    }

    private Lease lose(Reason reason) {
        return switch (reason) {
            case DEADLINE_PASSED -> take(LockOptions.defaults().withFixedLease(ofMillis(500)), () -> {});
            case MAX_HOLD_REACHED -> take(LockOptions.defaults().withMaxHoldTime(ofMillis(100)), () -> {});
            case GONE_FROM_STORE -> take(SHORT, () -> store.delete(NAME));
            case REVOKED -> {
                Lease lease =
                        client.getMutex(NAME).ownedBy("job-7").tryAcquire().orElseThrow();
                assertThat(client.getMutex(NAME).release("job-7")).isTrue();
                yield lease;
            }
            case CLIENT_CLOSED -> take(LockOptions.defaults(), client::close);
            case OWNER_THREAD_DIED ->
                Caller.call(() -> {
                            DistributedLock lock = client.getLock(NAME, SHORT);
                            assertThat(lock.tryLock()).isTrue();
                            return lock.currentLease();
                        })
                        .result();
        };
    }

    private Lease take(LockOptions options, Runnable then) {
        Lease lease = client.getMutex(NAME, options).tryAcquire().orElseThrow();
        then.run();
        return lease;
    }
}
