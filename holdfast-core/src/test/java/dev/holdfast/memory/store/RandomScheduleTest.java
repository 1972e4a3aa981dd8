package dev.holdfast.memory.store;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import dev.holdfast.engine.ClientBuilder;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import dev.holdfast.spi.Holder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Three real engines take, cancel and release at random, while their requests are delayed, lost and reordered. */
class RandomScheduleTest {
    private static final Duration LEASE = ofSeconds(2);
    private static final List<String> NAMES = List.of("x", "y", "z");
    private static final int PERMITS = 3;
    /** The weights of the valid leases on a name add up to no more than this. */
    private static final int WHOLE = 3000;

    private static final List<LockOptions> OPTIONS = List.of(
            LockOptions.defaults(),
            LockOptions.defaults(),
            LockOptions.defaults(),
            LockOptions.defaults().withFairness(true),
            LockOptions.defaults().withFixedLease(ofMillis(300)),
            LockOptions.defaults().withMaxHoldTime(ofMillis(200)));

    @AutoClose
    private final Simulation world = new Simulation();

    private final List<Node> nodes = Stream.generate(() -> world.addNode(new ClientBuilder().leaseTime(LEASE)))
            .limit(3)
            .toList();
    private final List<Call> calls = new ArrayList<>();
    private final List<Held> held = new ArrayList<>();
    private final Map<String, Long> lastTokens = new HashMap<>();
    private final Map<String, Long> lastExclusiveTokens = new HashMap<>();
    private int grants;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("holdfast.seeds", 25));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyPromiseHolds(int seed) {
        Random random = new Random(seed);
        for (int step = 0; step < 1500; step++) {
            act(random);
            world.advance(ofMillis(random.nextInt(10) == 0 ? random.nextInt(300) : random.nextInt(3)));
            check();
        }

        nodes.forEach(this::heal);
        for (int step = 0; step < 5000 && !calls.isEmpty(); step++) {
            releaseAll();
            world.advance(ofMillis(20));
            check();
        }
        assertThat(calls).as("calls that never ended").isEmpty();
        releaseAll();
        world.advance(LEASE.multipliedBy(4));

        assertThat(grants).isGreaterThan(20);
        assertThat(world.table.size()).as("names in the store").isZero();
        assertThat(world.clock.size()).as("timers").isZero();
        assertThat(nodes).allMatch(node -> node.client.busyNames() == 0);
    }

    private void act(Random random) {
        Node node = pick(nodes, random);
        int roll = random.nextInt(100);
        if (roll < 30) {
            String name = pick(NAMES, random);
            // One name has only exclusive holders, one readers too, and one permits.
            int permits = 1 + random.nextInt(2);
            LockOptions options = pick(OPTIONS, random);
            boolean shared = !name.equals("x") && random.nextInt(4) > 0;
            Leasable mutex = !shared
                    ? node.client.getMutex(name, options)
                    : name.equals("y")
                            ? node.client.getReadWriteLock(name, options).readSide()
                            : node.client.getSemaphore(name, PERMITS, options).permits(permits);
            int weight = !shared ? WHOLE : name.equals("y") ? 1 : permits * WHOLE / PERMITS;
            Duration wait = ofMillis(random.nextBoolean() ? 0 : random.nextInt(1500));
            calls.add(
                    roll < 10
                            ? new Call(mutex.acquireAsync(), weight, Long.MAX_VALUE)
                            : new Call(
                                    mutex.acquireAsync(wait),
                                    weight,
                                    world.clock.now() + wait.plusSeconds(1).toNanos()));
        } else if (roll < 36 && !calls.isEmpty()) {
            pick(calls, random).result.cancel(false);
        } else if (roll < 96 && !held.isEmpty() && random.nextInt(3) > 0) {
            var unused = held.remove(random.nextInt(held.size())).lease.closeAsync();
        } else if (roll == 96) {
            Random link = new Random(random.nextLong());
            node.trips = () -> badTrip(link);
            node.deaf = random.nextBoolean();
        } else if (roll == 97 && random.nextInt(3) == 0) {
            node.trips = () -> Trip.LOST;
        } else if (roll > 97) {
            heal(node);
        }
    }

    private void check() {
        List<Call> won = new ArrayList<>();
        for (Call call : List.copyOf(calls)) {
            if (call.result.isDone()) {
                calls.remove(call);
                if (!call.result.isCompletedExceptionally()) {
                    won.add(call);
                }
            } else {
                assertThat(world.clock.now()).as("a timed call's end").isLessThan(call.dueBy);
            }
        }
        won.forEach(this::track);
        world.advance(Duration.ZERO);

        for (String name : NAMES) {
            List<Held> valid = held.stream()
                    .filter(each -> each.lease.name().equals(name) && each.lease.isValid())
                    .toList();
            assertThat(valid.stream().mapToInt(Held::weight).sum()).isLessThanOrEqualTo(WHOLE);
            List<Holder> stored =
                    world.table.inspect(name, Integer.MAX_VALUE, 0).holders();
            for (Held each : valid) {
                Lease lease = each.lease;
                // Holders that can overlap may hear of their grants in any order.
                assertThat(lease.token())
                        .isGreaterThanOrEqualTo(
                                (each.weight == WHOLE ? lastTokens : lastExclusiveTokens).getOrDefault(name, 0L));
                lastTokens.merge(name, lease.token(), Math::max);
                if (each.weight == WHOLE) {
                    lastExclusiveTokens.put(name, lease.token());
                }
                assertThat(stored)
                        .filteredOn(
                                holder -> lease.id().startsWith(holder.entry().id() + ":"))
                        .singleElement()
                        .matches(holder -> holder.remaining().orElseThrow().compareTo(lease.remaining()) > 0);
            }
        }
        assertThat(held).allMatch(each -> each.losses.get() == (each.lease.isValid() ? 0 : 1), "told once of a loss");
    }

    private void track(Call call) {
        Lease lease = call.result.join();
        grants++;
        assertThat(lease.token()).isNotEqualTo(lastTokens.get(lease.name()));
        AtomicInteger losses = new AtomicInteger();
        lease.onLost(loss -> losses.incrementAndGet());
        held.add(new Held(lease, call.weight, losses));
    }

    private void releaseAll() {
        for (Held each : held) {
            var unused = each.lease.closeAsync();
        }
        held.clear();
    }

    private void heal(Node node) {
        node.trips = () -> new Trip(ofMillis(1), Duration.ZERO);
        node.deaf = false;
    }

    private static Trip badTrip(Random random) {
        Duration there = ofMillis(random.nextInt(random.nextInt(8) == 0 ? 3000 : 20));
        return switch (random.nextInt(8)) {
            case 0 -> Trip.LOST;
            case 1 -> new Trip(there, null);
            case 2 -> new Trip(there, ofMillis(random.nextInt(2500)));
            default -> new Trip(there, ofMillis(random.nextInt(20)));
        };
    }

    private static <T> T pick(List<T> items, Random random) {
        return items.get(random.nextInt(items.size()));
    }

    private record Call(CompletableFuture<Lease> result, int weight, long dueBy) {}

    private record Held(Lease lease, int weight, AtomicInteger losses) {}
}
