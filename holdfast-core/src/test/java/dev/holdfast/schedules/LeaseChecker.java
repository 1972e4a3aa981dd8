package dev.holdfast.schedules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.memory.store.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Checks the promises against every lease that a {@link RandomSchedule} receives. Any thread may report to it, so it
 * collects what is broken, and {@link #check()} throws. The only excuse is a grant that was removed from the store.
 */
final class LeaseChecker {
    /** The weights of the leases on a name add up to no more than this. */
    static final int WHOLE = 3000;

    static final int READER = 1;
    /** The reason of a revocation that is for any holder. One that is for one lease gives the id of that lease. */
    static final String ANY_HOLDER = "any holder";

    private final Simulation world;
    private final Consumer<LeaseLoss> lossListener;
    private final List<String> broken = new CopyOnWriteArrayList<>();
    private final List<Held> held = new ArrayList<>();
    private final Map<String, Long> lastTokens = new HashMap<>();
    private final Map<String, Long> lastExclusiveTokens = new HashMap<>();

    LeaseChecker(Simulation world, Consumer<LeaseLoss> lossListener) {
        this.world = world;
        this.lossListener = lossListener;
    }

    void require(boolean kept, String promise, Object subject) {
        if (!kept) {
            broken.add("At " + Duration.ofNanos(world.now()) + ", broken: " + promise + ": " + subject);
        }
    }

    /** Notes that a call with this wait starts. Run the result when it ends. */
    Runnable timedCall(Duration wait, Object subject) {
        long dueBy = world.now() + wait.plusSeconds(1).toNanos();
        return () -> require(world.now() < dueBy, "a timed call ends within its wait plus 1 s", subject);
    }

    Held received(Lease lease, int weight) {
        return received(new Held(lease, List.of(lease.name()), weight, null));
    }

    Held receivedAll(Lease lease, List<String> names) {
        return received(new Held(lease, names, WHOLE, null));
    }

    /** Takes the second half of a downgrade. */
    synchronized Held receivedBeside(Lease read, Held write) {
        require(
                !read.isValid() || write.wasTold() || lastExclusiveToken(read.name()) <= write.lease.token(),
                "no writer comes between the halves of a downgrade",
                read);
        return received(new Held(read, List.of(read.name()), READER, write));
    }

    synchronized long lastExclusiveToken(String name) {
        return lastExclusiveTokens.getOrDefault(name, 0L);
    }

    /** Returns the leases that have not been released, oldest first. */
    synchronized List<Lease> leases() {
        return held.stream().map(each -> each.lease).toList();
    }

    /** Call it when the simulation is at rest. */
    synchronized void check() {
        for (Held each : held) {
            // Read first, because isValid() would itself announce a loss that the watchdog has missed.
            boolean told = each.wasTold();
            boolean valid = each.lease.isValid();
            require(each.released || told != valid, "a loss is told when it happens", each.lease);
            if (valid) {
                each.names.forEach(name -> checkStored(each.lease, name));
            }
        }
        held.removeIf(each -> each.released && !each.lease.isValid());
        assertThat(broken).isEmpty();
    }

    private synchronized Held received(Held next) {
        next.lease.onLost(loss -> lost(next, loss));
        held.add(next);
        next.arrivedValid = next.lease.isValid();
        for (String name : next.names) {
            if (next.reliesOn(name)) {
                checkToken(next, name);
                checkFit(name);
            }
        }
        return next;
    }

    private void checkToken(Held next, String name) {
        long token = next.lease.token(name);
        long last = lastTokens.getOrDefault(name, 0L);
        // Holders that can overlap may hear of their grants in any order.
        long floor = next.weight == WHOLE ? last : lastExclusiveToken(name);
        require(token > floor && token != last, "tokens rise", name + " has " + token + " after " + last);
        lastTokens.put(name, Math.max(token, last));
        if (next.weight == WHOLE) {
            lastExclusiveTokens.put(name, token);
        }
    }

    private void checkFit(String name) {
        List<Held> holders = held.stream()
                .filter(each -> each.reliesOn(name) && (each.write == null || !each.write.reliesOn(name)))
                .toList();
        require(
                holders.stream().mapToInt(each -> each.weight).sum() <= WHOLE,
                "leases fit together, and a loss is told before the next grant",
                holders.stream().map(each -> each.lease).toList());
    }

    private void checkStored(Lease lease, String name) {
        long token = lease.token(name);
        boolean outlasted = world.holders(name).stream()
                .filter(holder -> token >= holder.entry().token()
                        && token <= holder.entry().token() + holder.entry().spareTokens())
                .anyMatch(holder -> holder.remaining().orElseThrow().compareTo(lease.remaining()) > 0);
        require(outlasted || world.wasRemoved(name, token), "the store keeps a grant beyond its deadline", lease);
    }

    private void lost(Held loser, LeaseLoss loss) {
        require(loser.losses.incrementAndGet() == 1, "a loss is told once", loss);
        require(
                loss.reason() != Reason.GONE_FROM_STORE || world.wasRemoved(loss.name(), loss.token()),
                "the store is blamed only for a grant that it lost",
                loss);
        String target = loss.explanation().orElse(ANY_HOLDER);
        require(
                target.equals(ANY_HOLDER) || target.endsWith(":" + loss.token()),
                "a revocation ends no other lease",
                loss);
        lossListener.accept(loss);
    }

    /** A lease, and what its holder knows of it. */
    final class Held {
        final Lease lease;

        private final List<String> names;
        private final int weight;
        /** The lease that this one was downgraded from, or null. */
        private final Held write;

        private final AtomicInteger losses = new AtomicInteger();
        private boolean arrivedValid;
        private volatile boolean released;

        private Held(Lease lease, List<String> names, int weight, Held write) {
            this.lease = lease;
            this.names = names;
            this.weight = weight;
            this.write = write;
        }

        /** Notes that the holder has finished its work, and is about to let go. */
        void releasing() {
            released = true;
        }

        private boolean wasTold() {
            return losses.get() > 0;
        }

        /** A holder goes on working until it is told, whatever {@code isValid()} would say. */
        private boolean reliesOn(String name) {
            return arrivedValid
                    && names.contains(name)
                    && !world.wasRemoved(name, lease.token(name))
                    && ((!released && !wasTold()) || lease.isValid());
        }
    }
}
