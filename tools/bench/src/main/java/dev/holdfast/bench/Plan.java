package dev.holdfast.bench;

import static dev.holdfast.bench.subject.Subject.HOLDFAST;

import dev.holdfast.bench.driver.HoldRun;
import dev.holdfast.bench.result.BenchmarkCase;
import dev.holdfast.bench.result.HoldResult;
import dev.holdfast.bench.result.QueueResult;
import dev.holdfast.bench.subject.Subject;
import dev.holdfast.bench.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What a run does, and in which order. */
final class Plan {
    /** Long enough for every worker to have started and every queue to have formed. */
    private static final Duration LEAD_IN = Duration.ofMillis(500);

    /** One thing that one subject's JVM does. */
    sealed interface Step {
        Subject subject();

        /** Returns a guess for a slow machine, which {@link Progress} corrects as the run goes. */
        double seconds();
    }

    record Warm(Subject subject, List<Workload> workloads, Duration length) implements Step {
        @Override
        public double seconds() {
            double connecting =
                    workloads.stream().mapToDouble(Plan::connectSeconds).sum();
            return 4 + length.toMillis() / 1e3 + WarmUp.rounds(length) * connecting;
        }
    }

    /** Repeats count from 1. Repeat 0 is thrown away. */
    record Cycles(BenchmarkCase which, int repeat, Duration leadIn, Duration window) implements Step {
        @Override
        public Subject subject() {
            return which.subject();
        }

        @Override
        public double seconds() {
            return leadIn.plus(window).toMillis() / 1e3 + connectSeconds(which.workload());
        }
    }

    record Hold(Subject subject, int locks, Duration lease) implements Step {
        @Override
        public double seconds() {
            return 2 + locks / (subject == HOLDFAST ? 15_000.0 : 4_000.0) + HoldRun.LEASES * lease.toSeconds();
        }
    }

    record Queue(QueueResult.Kind kind, int waiters) implements Step {
        @Override
        public Subject subject() {
            return HOLDFAST;
        }

        @Override
        public double seconds() {
            return 7 + waiters / 3_000.0;
        }
    }

    private final Options options;
    private final List<Step> steps = new ArrayList<>();

    private Plan(Options options) {
        this.options = options;
    }

    static List<Step> of(Options options) {
        Plan plan = new Plan(options);
        plan.addCompared();
        plan.addHandOffs();
        plan.addQueues();
        // Last, because their full collections resize the heap.
        plan.addHolds();
        if (plan.steps.isEmpty()) {
            throw new UsageException("none of these subjects runs any of these workloads");
        }
        List<Step> all = plan.warmUps();
        all.addAll(plan.steps);
        return all;
    }

    /** The machine's speed drifts, so the windows that are compared are neighbours, and a different one leads each time. */
    private void addCompared() {
        for (int repeat = 1; repeat <= options.repeats; repeat++) {
            List<Subject> order = new ArrayList<>(options.subjects);
            Collections.rotate(order, -(repeat - 1) * Math.max(1, order.size() / options.repeats));
            for (boolean delayed : List.of(false, true)) {
                for (Workload workload : Workload.values()) {
                    for (Subject subject : order) {
                        BenchmarkCase which = new BenchmarkCase(subject, workload, delayed);
                        if (includes(which)) {
                            add(which, repeat);
                        }
                    }
                }
            }
        }
    }

    private boolean includes(BenchmarkCase which) {
        boolean contended = which.workload().isContended();
        if (!options.wants(which.workload().id()) || !runs(which.subject(), which.workload())) {
            return false;
        }
        if (Workload.SERVICE.contains(which.workload())) {
            return which.delayed() && options.delay != Options.Delay.NONE;
        }
        if (!which.delayed()
                || which.subject().shares()
                || which.subject().usesZooKeeper()
                || which.subject().usesSql()) {
            return !which.delayed();
        }
        if (options.delay == Options.Delay.ALL) {
            return true;
        }
        // To save time, a variant is delayed only where it behaves unlike its plain sibling.
        return options.delay == Options.Delay.MAIN_CASES
                && switch (which.subject()) {
                    case REDISSON_FENCED -> false;
                    case REDISSON_FAIR -> which.workload() == Workload.RELAY;
                    case SPRING_PUBSUB -> contended;
                    default -> true;
                };
    }

    private static boolean runs(Subject subject, Workload workload) {
        if (subject.usesSql()) {
            return workload == Workload.SOLO
                    || (!subject.isTransaction() && (workload == Workload.SPREAD || workload == Workload.HOT));
        }
        if (subject.usesZooKeeper()) {
            return workload == Workload.SOLO || workload == Workload.HOT;
        }
        if (subject == Subject.HOLDFAST_FAIR || subject == Subject.HOLDFAST_FAIR_TUNED) {
            // Where a lock is free, it is the plain one.
            return workload == Workload.RELAY || workload == Workload.FLEET;
        }
        if (Workload.SERVICE.contains(workload)) {
            return !subject.shares() && (subject.canWait() || !workload.isContended());
        }
        return (subject.shares() ? Workload.SHARED : Workload.COMPARED).contains(workload)
                && (subject.canWait() || !workload.isContended());
    }

    private void addHandOffs() {
        if (options.subjects.contains(HOLDFAST) && options.wants("scale-handoff")) {
            // The warm-up has no asynchronous calls.
            add(new BenchmarkCase(HOLDFAST, Workload.FEW_WAITERS, false), 0);
            for (int repeat = 1; repeat <= options.repeats; repeat++) {
                for (Workload workload : Workload.HAND_OFFS) {
                    add(new BenchmarkCase(HOLDFAST, workload, false), repeat);
                }
            }
        }
    }

    private void addQueues() {
        if (options.subjects.contains(HOLDFAST) && options.wants("queues")) {
            for (QueueResult.Kind kind : QueueResult.Kind.values()) {
                steps.add(new Queue(kind, QueueResult.WAITERS));
            }
            steps.add(new Queue(QueueResult.Kind.FAIR, QueueResult.MANY_WAITERS));
        }
    }

    private void add(BenchmarkCase which, int repeat) {
        Duration window = which.delayed() ? delayedWindow(options.window) : options.window;
        steps.add(new Cycles(which, repeat, Collections.min(List.of(LEAD_IN, options.window)), window));
    }

    static Duration delayedWindow(Duration window) {
        return window.multipliedBy(2).dividedBy(3);
    }

    private void addHolds() {
        for (Subject subject : options.subjects) {
            if (subject.canKeep() && options.wants("held")) {
                steps.add(new Hold(
                        subject, options.locks, subject.usesSql() ? HoldResult.DEFAULT_LEASE : HoldResult.SHORT_LEASE));
            }
        }
        if (options.subjects.contains(HOLDFAST) && options.wants("scale-locks")) {
            steps.add(new Hold(HOLDFAST, options.locks, HoldResult.DEFAULT_LEASE));
            steps.add(new Hold(HOLDFAST, options.locks * HoldResult.SCALE_FACTOR, HoldResult.DEFAULT_LEASE));
        }
    }

    private List<Step> warmUps() {
        List<Step> warmUps = new ArrayList<>();
        for (Subject subject : options.subjects) {
            Set<Workload> workloads = EnumSet.noneOf(Workload.class);
            steps.stream().filter(step -> step.subject() == subject).forEach(step -> workloads.add(warms(step)));
            if (!workloads.isEmpty() && !options.warmUp.isZero()) {
                warmUps.add(new Warm(subject, List.copyOf(workloads), options.warmUp));
            }
        }
        return warmUps;
    }

    /** Returns the compared workload that runs the same code as this step. */
    private static Workload warms(Step step) {
        if (step instanceof Cycles cycles) {
            Workload workload = cycles.which().workload();
            return switch (workload) {
                case SALE -> Workload.HOT;
                case FLEET -> Workload.RELAY;
                case REQUEST -> Workload.SOLO;
                default -> Workload.HAND_OFFS.contains(workload) ? Workload.RELAY : workload;
            };
        }
        return step instanceof Queue ? Workload.RELAY : Workload.SPREAD;
    }

    private static double connectSeconds(Workload workload) {
        return 0.2 + 0.03 * workload.clients();
    }
}
