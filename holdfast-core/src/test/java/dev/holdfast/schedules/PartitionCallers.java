package dev.holdfast.schedules;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.Partitions;
import dev.holdfast.engine.support.Polling;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import dev.holdfast.util.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Real members that join, leave and crash at random. Every lease goes to a {@link LeaseChecker}. */
final class PartitionCallers {
    private static final Duration LEASE = ofSeconds(30);
    private static final Duration PROMISED = ofSeconds(10);

    private final Simulation world;
    private final Random random;
    private final int count;
    private final LeaseChecker checker;
    private final List<Caller> present = new ArrayList<>();
    private final List<Caller> all = new ArrayList<>();
    private final AtomicInteger assignments = new AtomicInteger();

    PartitionCallers(Simulation world, Random random, int count) {
        this.world = world;
        this.random = random;
        this.count = count;
        checker = new LeaseChecker(world, loss -> {});
    }

    /** Makes one change, and checks that the members are in balance in time, with no more moves than that needs. */
    void changeOne() {
        int roll = present.size() < 2 ? 0 : random.nextInt(4);
        assignments.set(0);
        int needed;
        if (roll < 2) {
            join();
            needed = count / present.size();
        } else {
            Caller gone = present.remove(random.nextInt(present.size()));
            needed = gone.terms.size();
            if (roll == 2) {
                leave(gone);
            } else {
                gone.node.trips = () -> Trip.LOST;
                advance(LEASE);
            }
        }
        advance(PROMISED);
        assertBalanced();
        assertThat(assignments).as("moves").hasValue(needed);
    }

    /** Makes changes faster than the members can follow, over links that lose and delay, and then lets them settle. */
    void churn(int steps) {
        for (int step = 0; step < steps; step++) {
            int roll = present.size() < 2 ? 0 : random.nextInt(6);
            if (roll == 0) {
                join();
            } else if (roll == 1) {
                leave(present.remove(random.nextInt(present.size())));
            } else {
                Random link = new Random(random.nextLong());
                present.get(random.nextInt(present.size())).node.trips = roll == 2
                        ? () -> Trip.LOST
                        : () -> new Trip(ofMillis(link.nextInt(900)), link.nextInt(6) == 0 ? null : ofMillis(5));
            }
            advance(ofMillis(random.nextInt(random.nextInt(5) == 0 ? 30_000 : 2000)));
        }
        all.forEach(this::heal);
        advance(LEASE.plus(PROMISED));
    }

    void join() {
        Caller caller = new Caller(world.addNode());
        present.add(caller);
        all.add(caller);
        block(
                caller,
                () -> caller.member =
                        caller.node.client.getPartitions("x", count).join(caller));
    }

    void assertBalanced() {
        int even = count / present.size();
        assertThat(present.stream()
                        .flatMap(caller -> caller.member.owned().stream())
                        .sorted())
                .containsExactlyElementsOf(IntStream.range(0, count).boxed().toList());
        for (Caller caller : present) {
            assertThat(caller.member.owned()).hasSizeBetween(even, even + 1).isEqualTo(caller.terms.keySet());
        }
    }

    void assertNothingIsLeftOnceAllHaveLeft() {
        all.forEach(this::leave);
        advance(LEASE.plus(PROMISED));
        assertThat(all).allMatch(caller -> caller.terms.isEmpty() && caller.node.client.busyNames() == 0);
        assertThat(world.namesInStore()).isZero();
        assertThat(world.timersSet()).isZero();
    }

    void advance(Duration time) {
        world.advance(time);
        while (!world.retries().isEmpty()) {
            world.advance(ofMillis(1));
        }
        checker.check();
    }

    private void heal(Caller caller) {
        Trip trip = new Trip(ofMillis(1 + random.nextInt(20)), Duration.ZERO);
        caller.node.trips = () -> trip;
    }

    private void leave(Caller caller) {
        block(caller, () -> caller.member.close());
    }

    /** Makes a call that waits in real time. Work that an error has cut off is repeated only if the clock moves meanwhile. */
    private void block(Caller caller, Runnable call) {
        caller.node.trips = () -> Trip.INSTANT;
        CompletableFuture<Void> done =
                CompletableFuture.runAsync(call, task -> new Thread(task, "test-caller").start());
        while (!Polling.until(done::isDone, Scheduler.MILLI / 10, 10 * Scheduler.MILLI)) {
            world.advance(ofMillis(100));
        }
        done.join();
        heal(caller);
    }

    private final class Caller implements Partitions.Listener {
        final Node node;
        final Map<Integer, LeaseChecker.Held> terms = new ConcurrentHashMap<>();
        Partitions.Member member;

        Caller(Node node) {
            this.node = node;
        }

        @Override
        public void assigned(int partition, Lease lease) {
            assignments.incrementAndGet();
            LeaseChecker.Held earlier = terms.put(partition, checker.received(lease, LeaseChecker.WHOLE));
            checker.require(earlier == null, "assignments and withdrawals alternate", lease);
        }

        @Override
        public void withdrawn(int partition, Optional<LeaseLoss> loss) {
            LeaseChecker.Held ended = terms.remove(partition);
            checker.require(ended != null, "only what was assigned is withdrawn", partition);
            if (ended != null) {
                ended.releasing();
            }
        }
    }
}
