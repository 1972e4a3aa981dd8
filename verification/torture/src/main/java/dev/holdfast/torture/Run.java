package dev.holdfast.torture;

import static dev.holdfast.torture.history.Journal.CONDUCTOR;

import dev.holdfast.torture.bed.Bed;
import dev.holdfast.torture.bed.Blow;
import dev.holdfast.torture.bed.Fault;
import dev.holdfast.torture.check.Verdict;
import dev.holdfast.torture.client.Pulse;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.Harm;
import dev.holdfast.torture.history.HistoryReader;
import dev.holdfast.torture.history.Journal;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** Clients at work on a bed, and the conductor's part: faults, and the checks that need live processes. */
final class Run implements AutoCloseable {
    /** How long recovery may take. It is generous: what it looks for is stuck for good, and the report gives the longest. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Bed bed;
    private final Plan plan;
    private final Journal journal;
    private final Pulse pulse;
    private final List<Client> clients = new ArrayList<>();
    private final ExecutorService hands = Executors.newCachedThreadPool();

    Run(Bed bed, Plan plan) {
        this.bed = bed;
        this.plan = plan;
        journal = new Journal(plan.directory(), CONDUCTOR, 0);
        pulse = new Pulse(plan.directory());
    }

    /** Starts the clients, and returns once they all work. */
    void start() throws InterruptedException {
        long start = System.nanoTime();
        for (int i = 0; i < plan.clients(); i++) {
            clients.add(new Client(i, bed.connect(), plan, bed.lease()));
        }
        awaitReady();
        List<String> stuck = awaitNone(() -> pulse.silentSince(start, plan.targets(), clients.size()));
        if (!stuck.isEmpty()) {
            journal.add(Event.RECOVERED, start, stuck);
        }
    }

    Schedule schedule() {
        return new Schedule(
                plan.seed(),
                bed.faults(),
                clients.stream().map(client -> ClientFaults.of(client, bed)).toList());
    }

    /** Returns the fault of this name, for a client or for {@link Journal#CONDUCTOR}, as an entry of a round. */
    Schedule.Entry entry(String name, int client, long seed) {
        List<Fault> faults = client == CONDUCTOR ? bed.faults() : ClientFaults.of(clients.get(client), bed);
        Fault fault = faults.stream()
                .filter(one -> one.name().equals(name))
                .findFirst()
                .orElseThrow();
        return new Schedule.Entry(fault, client, 0, seed);
    }

    /** Inflicts a round's faults side by side, and waits until every name and every client has moved again. */
    void play(List<Schedule.Entry> round) throws InterruptedException, ExecutionException {
        long start = System.nanoTime();
        for (Future<Boolean> fault :
                hands.invokeAll(round.stream().map(this::task).toList())) {
            fault.get();
        }
        // On a busy machine a JVM can take a minute to start, which says nothing about Holdfast.
        awaitReady();
        long healed = System.nanoTime();
        journal.add(
                Event.RECOVERED, healed, awaitNone(() -> pulse.silentSince(healed, plan.targets(), clients.size())));
        Bed.Surprise surprise = bed.surprise();
        if (surprise.happened()) {
            journal.add(Event.FAULT, start, "unplanned failover", Harm.OUTAGE, CONDUCTOR, surprise.forgotten());
        }
    }

    /** Has every worker take one more lease, and then looks for residue: first with the clients open, then closed. */
    void finish() throws InterruptedException {
        long start = System.nanoTime();
        List<String> stuck = order("finished");
        if (!stuck.isEmpty()) {
            journal.add(Event.RECOVERED, start, stuck);
            return;
        }
        journal.add(Event.SWEPT, awaitNone(bed::residue));
        journal.add(Event.SWEPT, order("closed"));
        journal.add(
                Event.SWEPT,
                awaitNone(() -> clients.stream()
                        .filter(client -> client.network.openConnections() > 0)
                        .map(client -> "a connection of client " + client.number)
                        .toList()));
    }

    /** Checks all that has been recorded so far. */
    Verdict verdict() throws IOException {
        return Verdict.of(HistoryReader.read(plan.directory()), bed.lease());
    }

    @Override
    public void close() throws IOException {
        hands.shutdownNow();
        clients.forEach(Client::close);
        journal.close();
    }

    private void awaitReady() throws InterruptedException {
        for (Client client : clients) {
            client.awaitReady();
        }
    }

    private Callable<Boolean> task(Schedule.Entry entry) {
        return () -> {
            Thread.sleep(entry.delayMillis());
            Fault fault = entry.fault();
            Blow blow = new Blow(entry.seed(), bed.lease());
            long start = System.nanoTime();
            try {
                fault.action().inflict(blow);
            } finally {
                journal.add(Event.FAULT, start, fault.name(), fault.harm(), entry.client(), blow.forgotten());
            }
            return true;
        };
    }

    /** Sends every client on to its next stage, and returns those that do not report it in time. */
    private List<String> order(String stage) throws InterruptedException {
        clients.forEach(client -> client.jvm().send("next"));
        return awaitNone(() -> clients.stream()
                .filter(client -> !client.jvm().lines().contains(stage))
                .map(client -> "client " + client.number + " has not " + stage)
                .toList());
    }

    private static List<String> awaitNone(Supplier<List<String>> complaints) throws InterruptedException {
        long start = System.nanoTime();
        List<String> left = complaints.get();
        while (!left.isEmpty() && System.nanoTime() - start < PATIENCE.toNanos()) {
            Thread.sleep(50);
            left = complaints.get();
        }
        return left;
    }
}
