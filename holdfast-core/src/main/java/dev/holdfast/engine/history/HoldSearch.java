package dev.holdfast.engine.history;

import static java.util.Objects.requireNonNull;

import dev.holdfast.History;
import dev.holdfast.Hold;
import dev.holdfast.LockMode;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Polling;
import dev.holdfast.spi.Holder;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Scheduler;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Finds the newest calls of a period. It meets the records of a lease from the last to the first, so the first that it
 * meets is the truth. A lease whose last record says "held" is then looked up among the store's holders.
 */
final class HoldSearch {
    /** How long the end of a lease can take to reach the store, from a client that is well. */
    private static final long REPORT_DELAY = 300 * Scheduler.MILLI;

    private static final int INSPECTIONS_AT_ONCE = 250;

    private static final Comparator<HoldRecord> BY_START =
            Comparator.comparingLong(HoldRecord::start).thenComparingLong(HoldRecord::tokenOrZero);

    /** {@code lastHeard} is when its client last wrote anything. */
    private record Open(HoldRecord hold, long lastHeard, long leaseMicros) {
        long overBy() {
            return Math.max(hold.end(), lastHeard) + HistoryWriter.HEARTBEAT / 1000 + leaseMicros;
        }
    }

    private record Result(
            List<Hold> holds,
            boolean hasMore,
            Instant readAt,
            Optional<Instant> keptSince,
            boolean isFull,
            long dropped)
            implements History {}

    private final ClientContext context;
    private final HistoryScan scan;
    private final long from;
    private final long to;
    private final int limit;

    /** The order in which the limit leaves calls out. */
    private final Comparator<HoldRecord> byWorth;

    /** Each keeps one more than the limit, which shows that there are more. */
    private final Queue<HoldRecord> found;

    private final Queue<Open> open = new PriorityQueue<>(Comparator.comparing(Open::hold, BY_START));

    /** The leases that have been met, and have earlier records. */
    private final Set<HoldRecord.Key> met = new HashSet<>();

    private final Removals removals = new Removals();
    private long dropped;
    private boolean openLeftOut;

    HoldSearch(ClientContext context, HistoryScan scan, long from, long to, int limit) {
        this.context = context;
        this.scan = scan;
        this.from = from;
        this.to = to;
        this.limit = limit;
        byWorth = Comparator.comparing((HoldRecord hold) -> !goesFirst(hold)).thenComparing(BY_START);
        found = new PriorityQueue<>(byWorth);
    }

    History run(Predicate<String> names) {
        // A lease that began before the period may have no record in it, so only the limit ends the scan early.
        scan.run(
                names,
                () -> found.size() > limit && !goesFirst(found.element())
                        ? found.element().start()
                        : 0,
                this::visit);
        List<HoldRecord> all = new ArrayList<>(found);
        all.addAll(settleOpen());
        List<HoldRecord> holds = removals.applyTo(all).stream()
                .filter(this::isInPeriod)
                .sorted(byWorth.reversed())
                .toList();
        return new Result(
                List.copyOf(holds.stream().limit(limit).sorted(BY_START).toList()),
                holds.size() > limit || openLeftOut,
                HoldRecord.instant(scan.now()),
                scan.keptSince(),
                scan.isFull(),
                dropped);
    }

    private void visit(HistoryFormat.Batch batch) {
        dropped += batch.header().time() >= from ? batch.header().dropped() : 0;
        batch.removals().forEach(removals::add);
        for (HistoryFormat.Line line : batch.lines()) {
            HoldRecord hold = line.hold();
            if (line.replaces() ? !met.add(hold.key()) : met.contains(hold.key())) {
                continue;
            }
            if (hold.state() != Hold.State.HELD) {
                if (isInPeriod(hold) && found.add(hold) && found.size() > limit + 1) {
                    found.remove();
                }
            } else if (hold.start() - hold.waitedMicros() <= to) {
                open.add(new Open(hold, scan.lastHeardOf(batch.header().writer()), line.leaseMicros()));
                if (open.size() > HistoryReader.MAX_LIMIT + 1) {
                    open.remove();
                    openLeftOut = true;
                }
            }
        }
    }

    private boolean isInPeriod(HoldRecord hold) {
        return hold.start() - hold.waitedMicros() <= to && hold.end() + hold.kept() >= from;
    }

    /** Whoever asks about a past time wants its holder, which the refusals of those who poll must not crowd out. */
    private boolean goesFirst(HoldRecord hold) {
        return hold.state() == Hold.State.NOT_GRANTED && to < HoldRecord.micros(Instant.MAX);
    }

    private List<HoldRecord> settleOpen() {
        Map<String, List<Holder>> holders = holdersOf(
                open.stream().map(lease -> lease.hold.name()).distinct().toList());
        List<HoldRecord> settled = new ArrayList<>();
        List<Open> gone = new ArrayList<>();
        for (Open lease : open) {
            if (holders.getOrDefault(lease.hold.name(), List.of()).stream().anyMatch(one -> is(one, lease.hold))) {
                settled.add(lease.hold.endedAs(Hold.State.HELD, scan.now(), null, ""));
            } else {
                gone.add(lease);
            }
        }
        if (!gone.isEmpty()) {
            settled.addAll(endsOf(gone));
        }
        return settled;
    }

    private static boolean is(Holder holder, HoldRecord hold) {
        Holder.Entry entry = holder.entry();
        return entry != null
                && hold.tokenOrZero() >= entry.token()
                && hold.tokenOrZero() <= entry.token() + entry.spareTokens();
    }

    /** Looks again for ends that were on their way, and for the next holders, by whose grants the others were over. */
    private Collection<HoldRecord> endsOf(List<Open> gone) {
        if (gone.stream().anyMatch(lease -> lease.overBy() > scan.now())) {
            Polling.until(() -> false, REPORT_DELAY, REPORT_DELAY);
        }
        HistoryScan again = new HistoryScan(context);
        Map<String, Map<Long, HoldRecord>> byName = new HashMap<>();
        for (Open lease : gone) {
            HoldRecord hold = lease.hold;
            byName.computeIfAbsent(hold.name(), name -> new HashMap<>())
                    .put(
                            hold.tokenOrZero(),
                            hold.endedAs(Hold.State.UNREPORTED, Math.min(lease.overBy(), again.now()), null, ""));
        }
        long earliest = gone.stream().mapToLong(lease -> lease.hold.end()).min().orElseThrow();
        again.run(byName::containsKey, () -> earliest, batch -> {
            batch.removals().forEach(removals::add);
            for (HistoryFormat.Line line : batch.lines()) {
                requireNonNull(byName.get(line.hold().name())).replaceAll((token, hold) -> given(hold, line.hold()));
            }
        });
        return byName.values().stream()
                .flatMap(holds -> holds.values().stream())
                .toList();
    }

    /** Returns what is known of a lease that is gone, given another record of its name. */
    private static HoldRecord given(HoldRecord hold, HoldRecord other) {
        if (hold.state() != Hold.State.UNREPORTED) {
            return hold;
        }
        if (other.tokenOrZero() == hold.tokenOrZero()) {
            return other.state() == Hold.State.HELD ? hold : other;
        }
        // A reader of the same client may be a downgrade, beside which the writer goes on.
        boolean displaces = other.tokenOrZero() > hold.tokenOrZero()
                && !other.share().fitsBeside(hold.share())
                && !(other.mode() == LockMode.READ
                        && other.caller().origin().equals(hold.caller().origin()));
        return displaces && other.start() < hold.end()
                ? hold.endedAs(Hold.State.UNREPORTED, other.start(), null, "")
                : hold;
    }

    private Map<String, List<Holder>> holdersOf(List<String> names) {
        Map<String, List<Holder>> holders = new ConcurrentHashMap<>();
        for (int first = 0; first < names.size(); first += INSPECTIONS_AT_ONCE) {
            List<String> step = names.subList(first, Math.min(first + INSPECTIONS_AT_ONCE, names.size()));
            context.queries.ask(
                    "read the history",
                    attempt -> Futures.all(step.stream()
                            .map(name -> context.store
                                    .inspect(name, Integer.MAX_VALUE, 0)
                                    .thenAccept(stored -> holders.put(name, stored.holders())))));
        }
        return holders;
    }
}
