package dev.holdfast.engine.deadlock;

import dev.holdfast.DeadlockException;
import dev.holdfast.engine.acquire.LocalLocks;
import dev.holdfast.engine.acquire.Waiter;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Place;
import dev.holdfast.util.Mailbox;
import dev.holdfast.util.Scheduler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Posts a {@link WaitNotice} of the long waits that the store's queues do not tell all about: those behind another caller
 * of this client, and those of threads that hold other locks. Until a wait is long, the store hears nothing of it.
 */
public final class WaitReporter extends Mailbox implements LocalLocks.LongWaits {
    private static final Logger log = LoggerFactory.getLogger(WaitReporter.class);

    private static final long LONG_WAIT = 1000 * Scheduler.MILLI;
    private static final long PERIOD = 500 * Scheduler.MILLI;
    private static final int MAX_WAITS = 200;

    /** A notice of up to this many waits is corrected at once. A longer one costs too much to send for each change. */
    private static final int FEW_WAITS = 10;

    private static final long CORRECTION_GAP = 50 * Scheduler.MILLI;
    private static final Comparator<Waiter> HOLDERS_THEN_OLDEST = Comparator.<Waiter, Boolean>comparing(
                    waiter -> waiter.holds == null)
            .thenComparingLong(w -> w.since);

    private final ClientContext context;
    private final boolean breaksDeadlocks;
    private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
    private volatile boolean ticking;

    /** Whether the store may have a notice of ours. */
    private volatile boolean showing;

    // The rest belongs to the mailbox.
    private final SuspectedCycles suspects = new SuspectedCycles();
    private List<Waiter> shown = List.of();
    private boolean due;
    /** Whether some of the shown waits have changed. */
    private boolean stale;

    private long correctAt;
    private boolean posting;
    private boolean searching;
    private long posted;

    public WaitReporter(ClientContext context, boolean breaksDeadlocks) {
        super(context.retries);
        this.context = context;
        this.breaksDeadlocks = breaksDeadlocks;
    }

    @Override
    public Scheduler scheduler() {
        return context.scheduler;
    }

    @Override
    public void add(Waiter waiter) {
        if (!context.store.lacks(NoticeStore.class)) {
            waiters.add(waiter);
            if (!ticking) {
                post(this::keepTicking);
            }
        }
    }

    @Override
    public void changed(Waiter waiter) {
        if (waiter.hasEnded()) {
            waiters.remove(waiter);
        }
        if (waiter.number != 0) {
            post(this::correct);
        }
    }

    @Override
    protected void recover(Throwable cause) {
        posting = false;
        searching = false;
        keepTicking();
    }

    private void correct() {
        if (!stale && !shown.isEmpty()) {
            stale = true;
            if (scheduler().now() < correctAt) {
                at(correctAt, this::showIfDue);
            }
            showIfDue();
        }
    }

    public boolean isShowing() {
        return showing;
    }

    private void showIfDue() {
        if (!posting && (due || (stale && scheduler().now() >= correctAt))) {
            if (due) {
                shown = longestWaits();
            }
            due = false;
            stale = false;
            show();
        }
    }

    private void keepTicking() {
        if (!ticking) {
            at(scheduler().now() + PERIOD, this::tick);
            ticking = true;
        }
    }

    private void tick() {
        due = true;
        ticking = false;
        if (!waiters.isEmpty() || showing) {
            keepTicking();
        }
        showIfDue();
    }

    /** It does not sort them all, because there may be very many, and renewals share this thread. */
    private List<Waiter> longestWaits() {
        long longSince = scheduler().now() - LONG_WAIT;
        PriorityQueue<Waiter> chosen = new PriorityQueue<>(HOLDERS_THEN_OLDEST.reversed());
        for (Waiter waiter : waiters) {
            if (waiter.since <= longSince
                    && needsNotice(waiter)
                    && (chosen.size() < MAX_WAITS || HOLDERS_THEN_OLDEST.compare(waiter, chosen.element()) < 0)) {
                chosen.add(waiter);
                if (chosen.size() > MAX_WAITS) {
                    chosen.remove();
                }
            }
        }
        return chosen.stream().sorted(HOLDERS_THEN_OLDEST).toList();
    }

    private static boolean needsNotice(Waiter waiter) {
        return !waiter.hasEnded() && (waiter.holds != null || waiter.request == 0);
    }

    private void show() {
        List<WaitNotice.Wait> waits = new ArrayList<>();
        for (Waiter waiter : shown) {
            // Described first: a thread that still waits afterwards has not changed its holds.
            WaitNotice.Wait described = describe(waiter);
            if (needsNotice(waiter)) {
                waits.add(described);
            }
        }
        if (waits.isEmpty() && !showing) {
            return;
        }
        correctAt = waits.size() > FEW_WAITS ? scheduler().now() + CORRECTION_GAP : 0;
        long number = posted + 1;
        posting = true;
        showing = true;
        String text =
                waits.isEmpty() ? "" : new WaitNotice(context.ids.clientId, posted, breaksDeadlocks, waits).encode();
        await(
                context.store.post(text),
                done -> {
                    posted = Math.max(posted, number);
                    postEnded(waits);
                },
                failure -> {
                    log.debug("The long waits could not be made known", failure);
                    postEnded(waits);
                });
    }

    private void postEnded(List<WaitNotice.Wait> waits) {
        posting = false;
        showing = !waits.isEmpty();
        if (breaksDeadlocks
                && !searching
                && waits.stream().anyMatch(wait -> !wait.holds().isEmpty())) {
            searching = true;
            await(
                    WaitGraph.read(context.store),
                    graph -> {
                        searching = false;
                        suspects.confirmedIn(graph).forEach(this::failVictimIfLocal);
                    },
                    failure -> searching = false);
        }
        showIfDue();
    }

    private void failVictimIfLocal(WaitCycle cycle) {
        cycle.victim()
                .filter(victim -> victim.notice().clientId().equals(context.ids.clientId))
                .flatMap(victim -> shown.stream()
                        .filter(waiter -> waiter.number == victim.call().number())
                        .findAny())
                .ifPresent(waiter -> waiter.end(new Waiter.Failed(new DeadlockException(cycle.toString()))));
    }

    private WaitNotice.Wait describe(Waiter waiter) {
        if (waiter.number == 0) {
            waiter.number = context.ids.nextSerial();
        }
        long request = waiter.request;
        Place place = new Place(
                request == 0 ? "" : context.ids.idOf(request),
                waiter.owner.claimant,
                waiter.owner.settings.share(),
                context.wallTimeOf(waiter.since));
        Stream<HeldLease> held = waiter.holds == null ? Stream.empty() : waiter.holds.validLeases();
        return new WaitNotice.Wait(
                waiter.number,
                waiter.name,
                place,
                held.map(lease -> new WaitNotice.Held(lease.name(), lease.id(), lease.share()))
                        .toList());
    }
}
