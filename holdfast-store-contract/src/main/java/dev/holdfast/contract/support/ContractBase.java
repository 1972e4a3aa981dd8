package dev.holdfast.contract.support;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.LockOptions;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.Mutex;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.spi.InspectableStore;
import dev.holdfast.spi.Store;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * The setting of a contract test: clients A and B, and a name that no other test uses. Both have the default lease,
 * so that a grant which is left behind cannot lapse unnoticed.
 */
public abstract class ContractBase {
    protected static final Duration DEFAULT_LEASE = ofSeconds(30);
    protected static final Duration SHORT_LEASE = ofSeconds(1);
    protected static final LockOptions SHORT = LockOptions.defaults().withLeaseTime(SHORT_LEASE);

    private static final AtomicInteger SERIALS = new AtomicInteger();

    protected final String name = "order:" + SERIALS.incrementAndGet();

    protected StoreFixture store;
    protected Clients clients;
    protected Holdfast a;
    protected Holdfast b;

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

    protected static LockOptions fixed(Duration lease) {
        return LockOptions.defaults().withFixedLease(lease);
    }

    protected Lease take(Holdfast client) {
        return take(client, LockOptions.defaults());
    }

    protected Lease take(Holdfast client, LockOptions options) {
        return client.getMutex(name, options).tryAcquire().orElseThrow(() -> new AssertionError(name + " is busy"));
    }

    /** Returns how much of a lease of this length a holder can count on at once. */
    protected Duration assured(Duration length) {
        return store.keepsBySession() && length.compareTo(DEFAULT_LEASE) > 0 ? DEFAULT_LEASE : length;
    }

    /** Checks the time that the store gives a holder, or that it gives none if it keeps grants by session. */
    protected void assertTimeLeft(LockHolder holder, Duration least, Duration most) {
        if (store.keepsBySession()) {
            assertThat(holder.remaining()).isEmpty();
        } else {
            assertThat(holder.remaining().orElseThrow()).isBetween(least, most);
        }
    }

    protected void assertBusyFor(Holdfast client) {
        assertThat(client.getMutex(name).tryAcquire()).isEmpty();
    }

    protected void assertFreeFor(Holdfast client) {
        take(client).close();
    }

    protected void assertPromptlyFreeFor(Holdfast client) {
        resultWithin(PROMPTLY, client.getMutex(name).acquireAsync()).close();
    }

    /** Waits until the store's queue for the name has this many places. */
    protected void awaitPlaces(int count) {
        eventually(() -> assertThat(places()).as("places in the queue").isEqualTo(count));
    }

    /** Counts the places in the store's queue for the name. */
    protected long places() {
        return has(InspectableStore.class)
                ? resultOf(storeOfA(InspectableStore.class).inspect(name, 1, 100))
                        .queue()
                        .size()
                : store.queueLength(name);
    }

    /** Returns a holder of a busy name. Without inspection, a refusal tells it. */
    protected LockHolder holderSeenBy(Holdfast client, String busyName) {
        Mutex mutex = client.getMutex(busyName);
        if (has(InspectableStore.class)) {
            return mutex.holder().orElseThrow();
        }
        Throwable refusal = failureOf(mutex.acquireAsync(Duration.ZERO));
        assertThat(refusal).isInstanceOf(LockTimeoutException.class);
        return ((LockTimeoutException) refusal).holder().orElseThrow();
    }

    /** Makes a further check in a test that runs on every store, if this store can be inspected. */
    protected void ifInspectable(Runnable check) {
        if (has(InspectableStore.class)) {
            check.run();
        }
    }

    /** Tells whether the store has a capability, going by its fixture. */
    protected boolean has(Class<? extends Store> capability) {
        return !store.missingCapabilities().contains(capability);
    }

    /** Returns the store behind client A. */
    protected <S extends Store> S storeOfA(Class<S> capability) {
        return capability.cast(((EngineAccess) a).connectedStore().orElseThrow());
    }

    /** Starts to wait, and returns once the request is the store's {@code place}th. */
    protected CompletableFuture<Lease> queueAt(int place, Leasable busy) {
        CompletableFuture<Lease> request = busy.acquireAsync();
        awaitPlaces(place);
        return request;
    }

    protected static Lease take(Leasable free) {
        return free.tryAcquire().orElseThrow(() -> new AssertionError(free + " is busy"));
    }
}
