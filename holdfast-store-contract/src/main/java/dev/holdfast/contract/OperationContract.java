package dev.holdfast.contract;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.DelayedReleaseStore;
import dev.holdfast.spi.InspectableStore;
import dev.holdfast.spi.MarkStore;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.RevocableStore;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The store's own methods, called as the engine calls them after a lost reply, a pause or a crash. */
abstract class OperationContract extends ContractBase {
    private static final Claimant WHO = new Claimant(new Claimant.Origin("direct", "host", 1), "main", null);
    private static final AtomicInteger CLIENT_IDS = new AtomicInteger();

    private final List<Requester> open = new ArrayList<>();

    @AfterEach
    void closeRequesters() {
        open.forEach(requester -> {
            try (Store link = requester.link) {
                requester.release();
            }
        });
    }

    @Test
    void theFixtureNamesExactlyTheCapabilitiesThatAreMissing() {
        Store link = new Requester().link;
        for (Class<? extends Store> capability : List.of(
                InspectableStore.class,
                RevocableStore.class,
                MarkStore.class,
                NoticeStore.class,
                DelayedReleaseStore.class)) {
            assertThat(store.missingCapabilities().contains(capability))
                    .as("whether missingCapabilities() has %s", capability.getSimpleName())
                    .isEqualTo(!capability.isInstance(link));
        }
    }

    @Test
    void repeatingAGrantedRequestGivesTheSameGrantAndRestartsItsLease() {
        Requester holder = new Requester();
        long token = granted(holder.ask(false, SHORT_LEASE.toMillis(), 0)).token();

        assertThat(granted(holder.ask(false)).token()).isEqualTo(token);

        throughout(SHORT_LEASE.plusMillis(200), () -> assertBusyFor(b));
        assertThat(holder.release()).isTrue();
        assertFreeFor(b);
    }

    @Test
    void repeatingARefusedRequestKeepsOnePlaceUntilItStopsQueueing() {
        granted(new Requester().ask(false));
        Requester waiter = new Requester();
        refused(waiter.ask(true));
        // As after a lost reply, it has no ticket to show.
        waiter.ticket = 0;
        refused(waiter.ask(true));
        assertThat(places()).isOne();

        refused(waiter.ask(false));
        assertThat(places()).isZero();
    }

    @Test
    void aLateReleaseOrRenewalLeavesTheNextHolderAlone() {
        Requester former = new Requester();
        granted(former.ask(false));
        assertThat(former.release()).isTrue();
        assertThat(former.renew(DEFAULT_LEASE.toMillis())).isFalse();
        granted(new Requester().ask(false));

        assertThat(former.release()).isFalse();
        assertThat(former.renew(DEFAULT_LEASE.toMillis())).isFalse();
        assertBusyFor(b);
    }

    @Test
    void aRenewalNeverShortensAGrant() {
        Requester holder = new Requester();
        granted(holder.ask(false));
        assertThat(holder.renew(50)).isTrue();
        throughout(ofMillis(200), () -> assertBusyFor(b));
    }

    @Test
    void theNextTokenIsAboveTheSpareOnes() {
        Requester holder = new Requester();
        Answer.Granted grant = granted(holder.ask(false, DEFAULT_LEASE.toMillis(), 16));
        assertThat(grant.spareTokens()).isBetween(0, 16);
        holder.release();

        assertThat(granted(new Requester().ask(false)).token()).isGreaterThan(grant.token() + grant.spareTokens());
    }

    @Test
    void aReleaseWakesTheFirstWaiter() {
        Requester holder = new Requester();
        Requester waiter = new Requester();
        granted(holder.ask(false));
        refused(waiter.ask(true));

        holder.release();

        resultWithin(PROMPTLY, waiter.woken);
        granted(waiter.ask(true));
    }

    @Test
    void neitherADeadHolderNorADeadWaiterBlocksForLong() {
        Requester holder = new Requester();
        Requester waiter = new Requester();
        long token = granted(holder.ask(false, SHORT_LEASE.toMillis(), 0)).token();
        waiter.ask(true, SHORT_LEASE.toMillis(), 0);

        waiter.die();
        holder.die();

        try (var next =
                resultWithin(PROMPTLY.plus(SHORT_LEASE), b.getMutex(name).acquireAsync())) {
            assertThat(next.token()).isGreaterThan(token);
        }
    }

    @Test
    void aWaiterThatWasLateRegainsItsPlaceWithItsTicket() {
        Requester holder = new Requester();
        Requester first = new Requester();
        Requester second = new Requester();
        granted(holder.ask(false));
        refused(first.ask(true));
        refused(second.ask(true));
        if (!store.keepsBySession()) {
            eventually(() -> {
                refused(second.ask(true));
                assertThat(places()).isOne();
            });
        }

        refused(first.ask(true));
        holder.release();

        refused(second.ask(true));
        granted(first.ask(true));
    }

    private static Answer.Granted granted(Answer answer) {
        assertThat(answer).isInstanceOf(Answer.Granted.class);
        return (Answer.Granted) answer;
    }

    private static void refused(Answer answer) {
        assertThat(answer).isInstanceOf(Answer.Refused.class);
    }

    /** A client with no engine, which has one request for the name and repeats nothing by itself. */
    private final class Requester implements Store.Listener {
        final String clientId = "direct" + CLIENT_IDS.incrementAndGet();
        final String id = clientId + ":1";
        final CompletableFuture<Boolean> woken = new CompletableFuture<>();
        final Store link;
        long ticket;

        Requester() {
            StoreUri uri = new StoreUri(store.uri());
            link = ServiceLoader.load(StoreProvider.class).stream()
                    .map(ServiceLoader.Provider::get)
                    .filter(provider -> provider.schemes().contains(uri.scheme()))
                    .findFirst()
                    .orElseThrow()
                    .open(uri, clientId, DEFAULT_LEASE, this);
            open.add(this);
        }

        @Override
        public void wake(String wokenName, String wokenId) {
            if (wokenName.equals(name) && wokenId.equals(id)) {
                woken.complete(true);
            }
        }

        @Override
        public void wakeAll() {
            woken.complete(true);
        }

        Answer ask(boolean queue) {
            return ask(queue, DEFAULT_LEASE.toMillis(), 0);
        }

        Answer ask(boolean queue, long leaseMillis, int spareTokens) {
            Answer answer = resultOf(link.acquire(
                    new Request(name, id, leaseMillis, WHO, Share.EXCLUSIVE, queue, ticket, spareTokens, null, null)));
            if (answer instanceof Answer.Refused refusal) {
                ticket = refusal.ticket();
            }
            return answer;
        }

        boolean renew(long leaseMillis) {
            return resultOf(link.renew(new Renewal(name, id, leaseMillis, null)))
                    .held();
        }

        boolean release() {
            return resultOf(link.release(name, id));
        }

        void die() {
            open.remove(this);
            link.close();
        }
    }
}
