package dev.holdfast.testkit.contract;

import static dev.holdfast.testkit.contract.Waits.PROMPTLY;
import static dev.holdfast.testkit.contract.Waits.resultWithin;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.LockOptions;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * The setting of a contract test: clients A and B, and a name that no other test uses. Both have the default lease,
 * so that a grant which is left behind cannot lapse unnoticed.
 */
abstract class Topic {
    static final Duration DEFAULT_LEASE = ofSeconds(30);
    static final Duration SHORT_LEASE = ofSeconds(1);
    static final LockOptions SHORT = LockOptions.defaults().withLeaseTime(SHORT_LEASE);

    private static final AtomicInteger SERIALS = new AtomicInteger();

    final String name = "order:" + SERIALS.incrementAndGet();

    StoreFixture store;
    Clients clients;
    Holdfast a;
    Holdfast b;

    @BeforeEach
    void connect(StoreFixture fixture) {
        store = fixture;
        clients = new Clients(fixture);
        a = clients.connect(builder -> builder.clientName("client-a"));
        b = clients.connect(builder -> builder.clientName("client-b"));
    }

    @AfterEach
    void leavesNothingBehind() {
        clients.close();
    }

    static LockOptions fixed(Duration lease) {
        return LockOptions.defaults().withFixedLease(lease);
    }

    Lease take(Holdfast client) {
        return take(client, LockOptions.defaults());
    }

    Lease take(Holdfast client, LockOptions options) {
        return client.getMutex(name, options).tryAcquire().orElseThrow(() -> new AssertionError(name + " is busy"));
    }

    /** Returns how much of a lease of this length a holder can count on at once. */
    Duration assured(Duration length) {
        return store.keepsBySession() && length.compareTo(DEFAULT_LEASE) > 0 ? DEFAULT_LEASE : length;
    }

    /** Checks the time that the store gives a holder, or that it gives none if it keeps grants by session. */
    void assertTimeLeft(LockHolder holder, Duration least, Duration most) {
        if (store.keepsBySession()) {
            assertThat(holder.remaining()).isEmpty();
        } else {
            assertThat(holder.remaining().orElseThrow()).isBetween(least, most);
        }
    }

    void assertBusyFor(Holdfast client) {
        assertThat(client.getMutex(name).tryAcquire()).isEmpty();
    }

    void assertFreeFor(Holdfast client) {
        take(client).close();
    }

    void assertPromptlyFreeFor(Holdfast client) {
        resultWithin(PROMPTLY, client.getMutex(name).acquireAsync()).close();
    }
}
