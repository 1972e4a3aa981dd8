package dev.holdfast.testkit.format;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.testkit.format.VersionOne.GRANTS;
import static dev.holdfast.testkit.format.VersionOne.HANDED_ON;
import static dev.holdfast.testkit.format.VersionOne.HOLDER;
import static dev.holdfast.testkit.format.VersionOne.NOTICE;
import static dev.holdfast.testkit.format.VersionOne.PLACES;
import static dev.holdfast.testkit.format.VersionOne.SHOP;
import static dev.holdfast.testkit.format.VersionOne.TICK;
import static dev.holdfast.testkit.format.VersionOne.permits;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.Deadlock;
import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Job;
import dev.holdfast.Job.Outcome;
import dev.holdfast.Lease;
import dev.holdfast.LockMode;
import dev.holdfast.LockState;
import dev.holdfast.LockWaiter;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.engine.support.StoreLink;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.MarkStore;
import dev.holdfast.spi.Place;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A store reads and honours its fixture of {@link VersionOne}, and still writes that form. Each test starts empty. */
public abstract class VersionOneContract {
    /** What the stores that {@link #open} made were told. */
    protected final List<String> heard = new CopyOnWriteArrayList<>();

    /** A store that is no client of the fixture's. */
    protected final StoreLink store;

    /** Where that store is. */
    protected final String uri;

    private final StoreProvider provider;
    private final long handedOnToken;
    private final List<Runnable> closers = new ArrayList<>();
    private final AtomicInteger serial = new AtomicInteger();

    /** Takes the token that the fixture gives to the grants that were handed on. */
    protected VersionOneContract(StoreProvider provider, String uri, long handedOnToken) {
        this.provider = provider;
        this.uri = uri;
        this.handedOnToken = handedOnToken;
        store = open(uri, "now");
    }

    /** Writes the fixture into the server, behind the clients' backs. */
    protected abstract void load();

    /** Starts the life of the fixture's notice again, if that runs from when it was loaded. */
    protected void freshenNotice() {}

    /** Asserts that the server has what the fixture has, but for times and tokens. */
    protected abstract void assertFormOfFixture();

    @AfterEach
    final void closeClients() {
        closers.forEach(Runnable::run);
    }

    @Test
    void everyGrantIsListedReadAndRespected() {
        load();

        assertThat(connect().admin().list("*", 100).locks())
                .extracting(LockState::name)
                .hasSameElementsAs(GRANTS.stream().map(Request::name).toList());
        for (Request grant : GRANTS) {
            assertThat(holders(grant.name()))
                    .hasSize((int) GRANTS.stream()
                            .filter(other -> other.name().equals(grant.name()))
                            .count())
                    .extracting(
                            Holder.Entry::id, Holder.Entry::claimant, Holder.Entry::share, Holder.Entry::spareTokens)
                    .contains(tuple(grant.id(), grant.claimant(), grant.share(), grant.spareTokens()));
            assertThat(admits(grant.name(), Share.EXCLUSIVE)).as(grant.name()).isFalse();
        }
        assertThat(holders("handed-on"))
                .extracting(Holder.Entry::token, Holder.Entry::since)
                .containsExactly(tuple(handedOnToken, TICK));
    }

    @Test
    void sharesAreCountedAndTokensContinueAboveTheSpareOnes() {
        load();

        assertThat(admits("readers", Share.READ)).isTrue();
        assertThat(admits("permits", permits(3, 5))).isFalse();
        assertThat(admits("permits", permits(2, 5))).isTrue();
        assertThat(failureOf(ask("permits", permits(1, 4)))).hasMessageContaining("in use with 5");
        assertThat(admits("downgraded", Share.READ)).isFalse();
        remove("downgraded", HOLDER + ":8");
        assertThat(admits("downgraded", Share.EXCLUSIVE)).isFalse();
        assertThat(admits("downgraded", Share.READ)).isTrue();

        Holder.Entry spare = holders("spare").get(0);
        remove("spare", spare.id());
        assertThat(((Answer.Granted) resultOf(ask("spare", Share.EXCLUSIVE))).token())
                .isGreaterThan(spare.token() + spare.spareTokens());
    }

    @Test
    void theQueueKeepsItsOrder() {
        load();

        assertThat(resultOf(store.inspect("queued", 0, 9)).queue())
                .extracting(Place::id, Place::claimant, Place::share)
                .containsExactlyElementsOf(PLACES.stream()
                        .map(place -> tuple(place.id(), place.claimant(), place.share()))
                        .toList());
        remove("queued", HOLDER + ":10");
        assertThat(admits("queued", Share.READ)).isFalse();
        remove("queued", PLACES.get(0).id());
        assertThat(admits("queued", Share.EXCLUSIVE)).isFalse();
        assertThat(admits("queued", Share.READ)).isTrue();
    }

    @Test
    void aRecordedTickDoesNotRunAgain() {
        load();
        Holdfast client = connect();

        assertThat(run(client, "job:done", TICK)).isEqualTo(Outcome.ALREADY_DONE);
        assertThat(run(client, "job:running", TICK)).isEqualTo(Outcome.RUNNING_ELSEWHERE);
        assertThat(run(client, "job:done", TICK.plusMillis(1))).isEqualTo(Outcome.RAN);
    }

    @Test
    void aJobWithoutANoteIsListed() {
        load();

        assertThat(connect().admin().jobs("*", 10))
                .extracting(Job.LastRun::name, Job.LastRun::tick, Job.LastRun::status)
                .containsExactly(
                        tuple("job:done", TICK, Job.Status.ENDED), tuple("job:running", TICK, Job.Status.RUNNING));

        Holdfast client = connect();
        assertThat(client.admin().reopenJob("job:done")).isTrue();
        client.admin().reopenJob("job:done");
        assertThat(client.admin().jobs("job:done", 1))
                .extracting(Job.LastRun::tick, Job.LastRun::status, Job.LastRun::clientName)
                .containsExactly(tuple(TICK, Job.Status.REOPENED, Optional.empty()));
    }

    @Test
    void aRunLeavesTheSameNoteAndAKeyThatIsDoneTheSameMark() {
        Holdfast client = connect();
        run(client, "job", TICK);
        client.getOnce("key").run(Lease::checkValid);

        assertThat(resultOf(store.mark("job")).orElseThrow().note())
                .matches("1\\|" + TICK.toEpochMilli()
                        + "\\|finished\\|\\d{13}\\|\\d+\\|\\d{13}\\|holdfast\\|[^|]+\\|\\d+");
        assertThat(resultOf(store.mark("key")).orElseThrow())
                .extracting(Mark::value, Mark::note)
                .containsExactly(1023L, "");
    }

    @Test
    void theNoticeShowsItsWaitersAndTheirDeadlock() {
        load();
        Holdfast client = connect();

        eventually(() -> {
            freshenNotice();
            assertThat(resultOf(store.notices())).containsEntry(HOLDER, NOTICE);
            assertThat(client.admin().inspect("exclusive").waiters())
                    .extracting(LockWaiter::thread, LockWaiter::mode, LockWaiter::since)
                    .containsExactly(tuple("pool 100%", LockMode.READ, TICK.plusMillis(1)));
        });
        StoreLink holder = open(uri, HOLDER);
        eventually(() -> {
            Caller<List<Deadlock>> search = Caller.call(() -> client.admin().deadlocks());
            // A cycle counts only while its client repeats it.
            eventually(() -> {
                resultOf(holder.post(NOTICE.replace("1|3|0", "1|" + (3 + serial.incrementAndGet()) + "|0")));
                assertThat(search.outcome()).isDone();
            });
            assertThat(search.result().stream().flatMap(cycle -> cycle.links().stream()))
                    .extracting(Deadlock.Link::holds, Deadlock.Link::leaseId, Deadlock.Link::waitsFor)
                    .containsExactlyInAnyOrder(
                            tuple("exclusive", HOLDER + ":1:1", "spare"), tuple("spare", HOLDER + ":2:2", "exclusive"));
        });
    }

    @Test
    void theSameCallsStillWriteTheSameForm() {
        StoreLink holder = open(uri, HOLDER);
        Holdfast client = connect();
        assertThat(run(client, "job:done", TICK)).isEqualTo(Outcome.RAN);
        dropNote(client, "job:done");
        for (Request grant : GRANTS) {
            assertThat(resultOf(holder.acquire(grant))).isInstanceOf(Answer.Granted.class);
            if (HANDED_ON.contains(grant.name())) {
                Renewal.Successor next = new Renewal.Successor(grant.claimant(), handedOnToken, 0);
                resultOf(holder.renew(new Renewal(grant.name(), grant.id(), grant.leaseMillis(), next)));
            }
        }
        resultOf(
                holder.setMark("job:running", HOLDER + ":11", new Mark(started(handedOnToken), "", 604_800_000), true));

        // Places and notices lapse within seconds.
        eventually(() -> {
            PLACES.forEach(place -> resultOf(holder.acquire(place)));
            resultOf(holder.post(NOTICE));
            assertFormOfFixture();
        });
    }

    @Test
    void aRunningJobAndALongWaitAreStillRecordedInTheSameForm() {
        Holdfast client = connect();
        assertThat(admits("busy", Share.EXCLUSIVE)).isTrue();
        client.getJob("job").run(TICK, lease -> {
            assertThat(resultOf(store.mark("job")).map(Mark::value)).hasValue(started(lease.token()));
            assertThat(holders("job").get(0).claimant().ownerId()).isEqualTo(VersionOne.RUNNER.ownerId());
        });

        Caller<Boolean> waiter = Caller.call(() -> {
            DistributedLock held = client.getLock("a|b");
            held.lock();
            try {
                client.getLock("busy").lockInterruptibly();
                return true;
            } finally {
                held.unlock();
            }
        });

        String id = "\\p{XDigit}{20}:\\d+";
        eventually(() -> assertThat(resultOf(store.notices()).values())
                .singleElement()
                .asString()
                .matches("1\\|\\d+\\|0\n\\d+\\|busy\\|" + id + "\\|holdfast%7c[^|]+%7c\\d+%7c[^|]+%7c\\|x\\|\\d{13}"
                        + "\\|a%7cb\\|" + id + ":\\d+\\|x"));
        waiter.interrupt();
        assertThat(waiter.failure()).isInstanceOf(InterruptedException.class);
    }

    /** The fixture is from before there were notes. */
    private static void dropNote(Holdfast client, String job) {
        MarkStore marks = (MarkStore) ((EngineAccess) client).connectedStore().orElseThrow();
        try (Lease lease = client.getMutex(job).tryAcquire().orElseThrow()) {
            Mark mark = new Mark(resultOf(marks.mark(job)).orElseThrow().value(), "", 604_800_000);
            resultOf(marks.setMark(job, lease.id().substring(0, lease.id().lastIndexOf(':')), mark, false));
        }
    }

    /** Opens a store that reports to {@link #heard}, and is closed after the test. */
    protected final StoreLink open(String address, String clientId) {
        Store opened = provider.open(new StoreUri(address), clientId, Duration.ofSeconds(60), new Store.Listener() {
            @Override
            public void wake(String name, String id) {
                heard.add("wake " + name + " " + id);
            }

            @Override
            public void revoked(String name, String id, long token, String reason) {
                heard.add("revoked " + name + " " + id + " " + token + " " + reason);
            }
        });
        closers.add(opened::close);
        return new StoreLink().connect(opened);
    }

    /** Tells whether a newcomer that will not wait is granted. */
    protected final boolean admits(String name, Share share) {
        return resultOf(ask(name, share)) instanceof Answer.Granted;
    }

    /** Asks as a newcomer that will not wait. */
    protected final CompletableFuture<Answer> ask(String name, Share share) {
        return store.acquire(new Request(name, "now:" + serial.incrementAndGet(), 600_000, SHOP, share, false));
    }

    /** Returns the records of a name's holders, all of which must be readable. */
    protected final List<Holder.Entry> holders(String name) {
        return resultOf(store.inspect(name, 9, 0)).holders().stream()
                .map(holder -> requireNonNull(holder.entry(), name))
                .toList();
    }

    private Holdfast connect() {
        Holdfast client = Holdfast.connect(uri);
        closers.add(client::close);
        return client;
    }

    private void remove(String name, String id) {
        resultOf(store.revoke(name, id, "its client is gone"));
    }

    private static Outcome run(Holdfast client, String job, Instant tick) {
        return Caller.call(() -> client.getJob(job).run(tick, lease -> {})).result();
    }

    private static long started(long token) {
        return TICK.toEpochMilli() * 1024 + token % 1023;
    }
}
