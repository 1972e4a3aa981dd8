package dev.holdfast.zookeeper;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.util.Scheduler;
import dev.holdfast.zookeeper.nodes.JobMarks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Deletes the permanent nodes whose time is up, since ZooKeeper's own TTL nodes are off by default. */
record Expiry(Scheduler timer, Sender store) {
    private static final long SWEEP_PERIOD = MINUTES.toNanos(1);
    private static final long SOON = SECONDS.toNanos(1);

    /** A sweep that deletes this many marks is followed by another soon, so that sweeping keeps up with any number. */
    private static final int MANY = 50;

    void start() {
        later(SWEEP_PERIOD, () -> {
            start();
            var unused = store.send(session -> session.requests.sweepKept());
            keepSweepingMarks();
        });
    }

    CompletableFuture<Integer> sweepMarks() {
        return store.send(session -> new JobMarks(session.client).sweep());
    }

    /** Removes a grant that this client keeps, when its time is up. Clients of 0.1.0 would not. */
    void lapseAfter(Duration time, String name, String id) {
        later(time.toNanos(), () -> {
            var unused = store.send(session -> session.requests.lapse(name, id)).whenComplete((left, failure) -> {
                if (failure != null) {
                    lapseAfter(Duration.ofNanos(SOON), name, id);
                } else {
                    left.ifPresent(rest -> lapseAfter(rest, name, id));
                }
            });
        });
    }

    private void keepSweepingMarks() {
        var unused = sweepMarks().thenAccept(deleted -> {
            if (deleted >= MANY) {
                later(SOON, this::keepSweepingMarks);
            }
        });
    }

    private void later(long delay, Runnable task) {
        timer.at(timer.now() + delay, task);
    }

    /** Runs an action in the present session. */
    interface Sender {
        <T> CompletableFuture<T> send(Function<Session, CompletableFuture<T>> action);
    }
}
