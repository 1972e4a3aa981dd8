package dev.holdfast.engine;

import dev.holdfast.DeadlockException;
import dev.holdfast.spi.Place;
import dev.holdfast.spi.Scheduler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Posts a {@link Notice} of the long waits that the store's queues do not tell all about: those behind another caller
 * of this client, and those of threads that hold other locks. Until a wait is long, the store hears nothing of it.
 */
final class WaitBoard extends Mailbox {
    private static final Logger log = LoggerFactory.getLogger(WaitBoard.class);

    private static final long LONG_WAIT = 1000 * Terms.MILLI;
    private static final long PERIOD = 500 * Terms.MILLI;
    private static final int MAX_WAITS = 200;
    private static final Comparator<Waiter> HOLDERS_THEN_OLDEST = Comparator.<Waiter, Boolean>comparing(
                    waiter -> waiter.holds == null)
            .thenComparingLong(w -> w.since);

    private final Engine engine;
    private final boolean breaksDeadlocks;
    private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean ticking = new AtomicBoolean();

    /** Whether the store may have a notice of ours. */
    private volatile boolean showing;

    // The rest belongs to the mailbox.
    private final Suspects suspects = new Suspects();
    private List<Waiter> shown = List.of();
    private boolean due;
    private boolean posting;
    private boolean searching;
    private long posted;

    WaitBoard(Engine engine, boolean breaksDeadlocks) {
        this.engine = engine;
        this.breaksDeadlocks = breaksDeadlocks;
    }

    @Override
    Scheduler scheduler() {
        return engine.scheduler;
    }

    void add(Waiter waiter) {
        waiters.add(waiter);
        keepTicking();
    }

    void remove(Waiter waiter) {
        waiters.remove(waiter);
        if (waiter.number != 0) {
            post(() -> due |= !shown.isEmpty() && shown.stream().noneMatch(waiters::contains));
        }
    }

    boolean isShowing() {
        return showing;
    }

    @Override
    void afterTask() {
        if (due && !posting) {
            due = false;
            show();
        }
    }

    private void keepTicking() {
        if (!ticking.get() && !ticking.getAndSet(true)) {
            at(scheduler().now() + PERIOD, this::tick);
        }
    }

    private void tick() {
        due = true;
        ticking.set(false);
        if (!waiters.isEmpty() || showing) {
            keepTicking();
        }
    }

    private void show() {
        long longSince = scheduler().now() - LONG_WAIT;
        shown = waiters.stream()
                .filter(waiter -> waiter.since <= longSince && (waiter.holds != null || waiter.request == 0))
                .sorted(HOLDERS_THEN_OLDEST)
                .limit(MAX_WAITS)
                .toList();
        List<Notice.Wait> waits = new ArrayList<>();
        for (Waiter waiter : shown) {
            // Described first: a thread that still waits afterwards has not changed its holds.
            Notice.Wait described = describe(waiter);
            if (!waiter.outcome.isDone()) {
                waits.add(described);
            }
        }
        if (waits.isEmpty() && !showing) {
            return;
        }
        posting = true;
        showing = true;
        String text = waits.isEmpty() ? "" : new Notice(engine.clientId, posted, breaksDeadlocks, waits).encode();
        await(
                engine.store.post(text),
                done -> {
                    posted++;
                    postEnded(waits);
                },
                failure -> {
                    log.debug("The long waits could not be made known", failure);
                    postEnded(waits);
                });
    }

    private void postEnded(List<Notice.Wait> waits) {
        posting = false;
        showing = !waits.isEmpty();
        if (breaksDeadlocks
                && !searching
                && waits.stream().anyMatch(wait -> !wait.holds().isEmpty())) {
            searching = true;
            await(
                    WaitGraph.read(engine.store),
                    graph -> {
                        searching = false;
                        suspects.confirmedIn(graph).forEach(this::breakIfOurs);
                    },
                    failure -> searching = false);
        }
    }

    private void breakIfOurs(Cycle cycle) {
        cycle.victim()
                .filter(victim -> victim.notice().clientId().equals(engine.clientId))
                .flatMap(victim -> shown.stream()
                        .filter(waiter -> waiter.number == victim.call().number())
                        .findAny())
                .ifPresent(waiter -> engine.end(waiter, new Waiter.Failed(new DeadlockException(cycle.toString()))));
    }

    private Notice.Wait describe(Waiter waiter) {
        if (waiter.number == 0) {
            waiter.number = engine.nextSerial();
        }
        long request = waiter.request;
        Place place = new Place(
                request == 0 ? "" : engine.idOf(request),
                waiter.claimant,
                waiter.terms.share(),
                engine.wallTimeOf(waiter.since));
        return new Notice.Wait(
                waiter.number, waiter.name, place, waiter.holds == null ? List.of() : waiter.holds.describe());
    }
}
