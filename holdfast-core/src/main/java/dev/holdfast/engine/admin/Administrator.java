package dev.holdfast.engine.admin;

import dev.holdfast.Admin;
import dev.holdfast.Contention;
import dev.holdfast.Deadlock;
import dev.holdfast.History;
import dev.holdfast.Job;
import dev.holdfast.LockState;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.deadlock.SuspectedCycles;
import dev.holdfast.engine.deadlock.WaitGraph;
import dev.holdfast.engine.deadlock.WaitNotice;
import dev.holdfast.engine.history.HistoryReader;
import dev.holdfast.engine.recipes.JobRecords;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Polling;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Place;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The one implementation of {@link Admin}. */
public final class Administrator implements Admin {
    private static final int MAX_PAGE = 10_000;
    /** How many names are looked for in one step. Renewals share the store with it. */
    private static final int MAX_SEARCH = 1000;
    /** How many names are inspected in one step. */
    private static final int STEP = 250;

    private static final long CONFIRM_STEP = 100 * Scheduler.MILLI;
    private static final long CONFIRM_LIMIT = 4000 * Scheduler.MILLI;

    private final ClientContext context;
    private final Function<String, Acquirer> acquirers;
    private final HistoryReader history;

    public Administrator(ClientContext context, HistoryReader history, Function<String, Acquirer> acquirers) {
        this.context = context;
        this.history = history;
        this.acquirers = acquirers;
    }

    @Override
    public Page list(String pattern, int limit, String cursor) {
        Glob glob = new Glob(Limits.text("A pattern", pattern));
        Limits.count("The limit", limit, MAX_PAGE);
        Set<String> names = new LinkedHashSet<>();
        String next = Limits.present("The cursor", cursor);
        int step = Math.min(limit, MAX_SEARCH);
        do {
            String from = next;
            int count = step;
            Names found = context.queries.ask("list the locks", attempt -> context.store.names(from, count));
            found.names().stream().filter(glob).forEach(names::add);
            next = found.cursor();
            // Only a search that finds little takes longer steps than its page is long.
            step = names.size() * 2 < limit ? Math.min(2 * step, MAX_SEARCH) : step;
        } while (names.size() < limit && !next.isEmpty());
        return new Listing(held(List.copyOf(names)), Optional.of(next).filter(text -> !text.isEmpty()));
    }

    @Override
    public LockState inspect(String name) {
        Occupancy stored = context.inspect(Limits.name(name), LockSnapshot.LIMIT, LockSnapshot.LIMIT);
        return LockSnapshot.of(name, stored, noticedWaiters().getOrDefault(name, List.of()));
    }

    @Override
    public boolean revoke(String name, String leaseId, String reason) {
        return new Revocation(context, Limits.name(name), Limits.text("A reason", reason))
                .ofLease(Limits.text("A lease id", leaseId));
    }

    @Override
    public int forceRelease(String name, String reason) {
        return new Revocation(context, Limits.name(name), Limits.text("A reason", reason)).ofAll();
    }

    @Override
    public List<Deadlock> deadlocks() {
        SuspectedCycles suspects = new SuspectedCycles();
        List<Deadlock> confirmed = new ArrayList<>();
        Polling.until(
                () -> {
                    WaitGraph graph =
                            context.queries.ask("look for deadlocks", attempt -> WaitGraph.read(context.store));
                    confirmed.clear();
                    confirmed.addAll(suspects.confirmedIn(graph));
                    return confirmed.size() == suspects.count();
                },
                CONFIRM_STEP,
                CONFIRM_LIMIT);
        return List.copyOf(confirmed);
    }

    @Override
    public History history(String pattern, Instant from, Instant to, int limit) {
        return history.between(Glob.orName(pattern), from, to, limit);
    }

    @Override
    public History history(String pattern, Duration period, int limit) {
        return history.last(Glob.orName(pattern), period, limit);
    }

    @Override
    public List<Contention> contention(String pattern, Duration period, int limit) {
        return history.contention(Glob.orName(pattern), period, limit);
    }

    @Override
    public List<Job.LastRun> jobs(String pattern, int limit) {
        Glob glob = new Glob(Limits.text("A pattern", pattern));
        return new JobListing(context, glob, Limits.count("The limit", limit, MAX_PAGE)).find();
    }

    @Override
    public boolean reopenJob(String name) {
        return JobRecords.reopen(acquirers.apply(name));
    }

    @Override
    public boolean forgetJob(String name) {
        return JobRecords.forget(acquirers.apply(name));
    }

    private List<LockState> held(List<String> names) {
        Map<String, List<Place>> noticed = names.isEmpty() ? Map.of() : noticedWaiters();
        List<LockState> states = new ArrayList<>();
        for (int from = 0; from < names.size(); from += STEP) {
            List<String> step = names.subList(from, Math.min(from + STEP, names.size()));
            List<Occupancy> found = context.queries.ask("list the locks", attempt -> inspectAll(step));
            for (int i = 0; i < step.size(); i++) {
                if (!found.get(i).holders().isEmpty()) {
                    states.add(
                            LockSnapshot.of(step.get(i), found.get(i), noticed.getOrDefault(step.get(i), List.of())));
                }
            }
        }
        return List.copyOf(states);
    }

    private CompletableFuture<List<Occupancy>> inspectAll(List<String> names) {
        List<CompletableFuture<Occupancy>> replies = names.stream()
                .map(name -> context.store.inspect(name, LockSnapshot.LIMIT, LockSnapshot.LIMIT))
                .toList();
        return Futures.all(replies.stream())
                .thenApply(done -> replies.stream().map(CompletableFuture::join).toList());
    }

    /** The notices may be on a shard that is down, which must not hide the locks of the others. */
    private Map<String, List<Place>> noticedWaiters() {
        Map<String, String> texts = context.queries.ask(
                "read the long waits",
                attempt -> context.store
                        .notices()
                        .exceptionally(failure -> Map.of())
                        .applyToEither(after(2 * ClientContext.ANSWER_WAIT), found -> found));
        return WaitNotice.decodeAll(texts).stream()
                .flatMap(notice -> notice.waits().stream())
                .collect(Collectors.groupingBy(
                        WaitNotice.Wait::name, Collectors.mapping(WaitNotice.Wait::place, Collectors.toList())));
    }

    private CompletableFuture<Map<String, String>> after(long delay) {
        CompletableFuture<Map<String, String>> none = new CompletableFuture<>();
        context.scheduler.at(context.scheduler.now() + delay, () -> none.complete(Map.of()));
        return none;
    }

    private record Listing(List<LockState> locks, Optional<String> next) implements Page {}
}
