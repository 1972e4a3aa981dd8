package dev.holdfast.torture;

import static dev.holdfast.torture.history.Journal.CONDUCTOR;

import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import dev.holdfast.torture.check.Verdict;
import dev.holdfast.torture.client.FencedStock;
import dev.holdfast.torture.client.ProgressBoard;
import dev.holdfast.torture.client.Workload;
import dev.holdfast.torture.deployment.Deployment;
import dev.holdfast.torture.deployment.Fault;
import dev.holdfast.torture.deployment.FaultContext;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.FaultImpact;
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

/** Starts the clients of a run, inflicts the faults, and makes the checks that need live processes. */
final class Conductor implements AutoCloseable {
    /** How long recovery may take. It is generous: what it looks for is stuck for good, and the report gives the longest. */
    private static final Duration WAIT_LIMIT = Duration.ofSeconds(60);

    private final Deployment deployment;
    private final RunPlan plan;
    private final Journal journal;
    private final ProgressBoard progress;
    private final List<ClientHandle> clients = new ArrayList<>();
    private final ExecutorService faultThreads = Executors.newCachedThreadPool();

    Conductor(Deployment deployment, RunPlan plan) {
        this.deployment = deployment;
        this.plan = plan;
        journal = new Journal(plan.directory(), CONDUCTOR, 0);
        progress = new ProgressBoard(plan.directory());
    }

    /** Starts the clients, and returns once they all work. */
    void start() throws InterruptedException {
        long start = System.nanoTime();
        String fenced = "";
        if (plan.workloads().contains(Workload.FENCE)) {
            SqlDatabase database = SqlProduct.POSTGRESQL.newDatabase();
            database.execute(FencedStock.TABLE);
            fenced = database.url();
        }
        for (int i = 0; i < plan.clients(); i++) {
            clients.add(new ClientHandle(i, deployment.connect(), plan, deployment.lease(), fenced));
        }
        awaitReady();
        List<String> stuck = awaitNone(() -> progress.silentSince(start, plan.targets(), clients.size()));
        if (!stuck.isEmpty()) {
            journal.add(Event.RECOVERED, start, stuck);
        }
    }

    FaultSchedule schedule() {
        return new FaultSchedule(
                plan.seed(),
                deployment.faults(),
                clients.stream()
                        .map(client -> ClientFaults.of(client, deployment))
                        .toList());
    }

    /** Returns the fault of this name, for a client or for {@link Journal#CONDUCTOR}, as an entry of a round. */
    FaultSchedule.Entry entry(String name, int client, long seed) {
        List<Fault> faults =
                client == CONDUCTOR ? deployment.faults() : ClientFaults.of(clients.get(client), deployment);
        Fault fault = faults.stream()
                .filter(one -> one.name().equals(name))
                .findFirst()
                .orElseThrow();
        return new FaultSchedule.Entry(fault, client, 0, seed);
    }

    /** Inflicts a round's faults side by side, and waits until every name and every client has moved again. */
    void play(List<FaultSchedule.Entry> round) throws InterruptedException, ExecutionException {
        long start = System.nanoTime();
        for (Future<Boolean> fault :
                faultThreads.invokeAll(round.stream().map(this::task).toList())) {
            fault.get();
        }
        // On a busy machine a JVM can take a minute to start, which says nothing about Holdfast.
        awaitReady();
        long healed = System.nanoTime();
        journal.add(
                Event.RECOVERED, healed, awaitNone(() -> progress.silentSince(healed, plan.targets(), clients.size())));
        Deployment.UnplannedFailover unplannedFailover = deployment.unplannedFailover();
        if (unplannedFailover.happened()) {
            journal.add(
                    Event.FAULT,
                    start,
                    "unplanned failover",
                    FaultImpact.OUTAGE,
                    CONDUCTOR,
                    unplannedFailover.forgotten());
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
        journal.add(Event.RESIDUE, awaitNone(deployment::residue));
        journal.add(Event.RESIDUE, order("closed"));
        journal.add(
                Event.RESIDUE,
                awaitNone(() -> clients.stream()
                        .filter(client -> client.network.openConnections() > 0)
                        .map(client -> "a connection of client " + client.number)
                        .toList()));
    }

    /** Checks all that has been recorded so far. */
    Verdict verdict() throws IOException {
        return Verdict.of(HistoryReader.read(plan.directory()), deployment.lease());
    }

    @Override
    public void close() throws IOException {
        faultThreads.shutdownNow();
        clients.forEach(ClientHandle::close);
        journal.close();
    }

    private void awaitReady() throws InterruptedException {
        for (ClientHandle client : clients) {
            client.awaitReady();
        }
    }

    private Callable<Boolean> task(FaultSchedule.Entry entry) {
        return () -> {
            Thread.sleep(entry.delayMillis());
            Fault fault = entry.fault();
            FaultContext context = new FaultContext(entry.seed(), deployment.lease());
            long start = System.nanoTime();
            try {
                fault.action().inflict(context);
            } finally {
                journal.add(Event.FAULT, start, fault.name(), fault.impact(), entry.client(), context.forgotten());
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
        while (!left.isEmpty() && System.nanoTime() - start < WAIT_LIMIT.toNanos()) {
            Thread.sleep(50);
            left = complaints.get();
        }
        return left;
    }
}
