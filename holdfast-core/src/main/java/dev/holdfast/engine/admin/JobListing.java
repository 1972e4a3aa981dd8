package dev.holdfast.engine.admin;

import dev.holdfast.Job;
import dev.holdfast.engine.recipes.JobRecords;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.spi.Names;
import dev.holdfast.util.Futures;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Finds the jobs among the names that have a mark. */
record JobListing(ClientContext context, Glob pattern, int limit) {
    private static final String ACTION = "list the jobs";

    /** Renewals share the store with each step. */
    private static final int STEP = 500;

    List<Job.LastRun> find() {
        Map<String, Job.LastRun> byName = new TreeMap<>();
        String cursor = "";
        do {
            String from = cursor;
            Names step = context.queries.ask(
                    ACTION, attempt -> context.store.markedNames(JobRecords.LEAST_MARK, from, STEP));
            List<String> names = step.names().stream().filter(pattern).toList();
            context.queries.ask(ACTION, attempt -> lastRuns(names)).forEach(run -> byName.put(run.name(), run));
            cursor = step.cursor();
        } while (!cursor.isEmpty() && byName.size() < limit);
        return byName.values().stream().limit(limit).toList();
    }

    private CompletableFuture<List<Job.LastRun>> lastRuns(List<String> names) {
        List<CompletableFuture<Optional<Job.LastRun>>> replies =
                names.stream().map(name -> JobRecords.lastRun(context, name)).toList();
        return Futures.all(replies.stream())
                .thenApply(done ->
                        replies.stream().flatMap(reply -> reply.join().stream()).toList());
    }
}
