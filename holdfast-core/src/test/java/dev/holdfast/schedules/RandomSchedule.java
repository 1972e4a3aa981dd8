package dev.holdfast.schedules;

import static dev.holdfast.schedules.LeaseChecker.ANY_HOLDER;
import static dev.holdfast.schedules.LeaseChecker.READER;
import static dev.holdfast.schedules.LeaseChecker.WHOLE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.Election;
import dev.holdfast.Job;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockOptions;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.MultiLock;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.client.ClientBuilder;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import dev.holdfast.schedules.LeaseChecker.Held;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Three real clients use locks, multi-locks, jobs and an election at random, and a fourth revokes their leases, while their requests
 * are delayed, lost and reordered. The seed fixes every choice, but not the order of threads that one event wakes.
 */
final class RandomSchedule {
    private static final Duration LEASE = ofSeconds(2);
    private static final String MUTEX = "mutex";
    private static final String READ_WRITE = "read-write";
    private static final String SEMAPHORE = "semaphore";
    private static final String LOOP = "loop";
    private static final String JOB = "job";
    private static final String ELECTION = "election";
    private static final List<String> NAMES = List.of(MUTEX, READ_WRITE, SEMAPHORE);
    private static final String OWNER = "owner";
    private static final int PERMITS = 3;
    private static final Duration TICK = ofMillis(400);
    private static final List<LockOptions> OPTIONS = List.of(
            LockOptions.defaults(),
            LockOptions.defaults(),
            LockOptions.defaults(),
            LockOptions.defaults().withFairness(true),
            LockOptions.defaults().withFixedLease(ofMillis(300)),
            LockOptions.defaults().withMaxHoldTime(ofMillis(200)));

    /** What a schedule can be seen to have exercised. */
    enum Path {
        GRANT,
        SLICE,
        UNLOCK_WITHOUT_STORE,
        HANDLE_DOWNGRADE,
        THREAD_DOWNGRADE,
        REVOCATION,
        REVOCATION_IN_SLICE,
        FORCED_RELEASE,
        RELEASE_BY_OWNER_ID,
        DEADLINE_PASSED,
        MULTI_LOCK,
        MULTI_LOCK_LOST,
        JOB_RAN,
        JOB_ALREADY_DONE,
        JOB_RUNNING_ELSEWHERE,
        ELECTED
    }

    final List<Node> nodes;
    final Set<Path> taken = ConcurrentHashMap.newKeySet();

    private final Simulation world;
    private final Random random;
    private final LeaseChecker checker;
    private final JobCallers jobs;
    private final Node operator;
    private final List<TermChecker> candidates = new ArrayList<>();
    private volatile boolean finishing;
    private final List<CompletableFuture<?>> calls = new ArrayList<>();
    private final List<CompletableFuture<?>> cancellable = new ArrayList<>();
    private final List<Runnable> releases = new CopyOnWriteArrayList<>();

    RandomSchedule(Simulation world, long seed) {
        this.world = world;
        random = new Random(seed);
        checker = new LeaseChecker(world, this::lost);
        jobs = new JobCallers(world, checker, releases::add);
        nodes = Stream.generate(
                        () -> world.addNode(new ClientBuilder().leaseTime(LEASE).releasesInBackground(seed % 3 == 1)))
                .limit(3)
                .toList();
        nodes.forEach(RandomSchedule::heal);
        nodes.forEach(node -> node.direct = seed % 2 == 1);
        nodes.forEach(this::joinElection);
        operator = world.addNode();
        operator.trips = () -> new Trip(ofMillis(10), ofMillis(10));
    }

    /** Takes random steps, and checks the promises after each. */
    void run(int steps) {
        for (int step = 0; step < steps; step++) {
            try {
                act(pick(nodes));
            } catch (InjectedErrors.Injected e) {
                // The call has failed, and must have left nothing behind.
            }
            advance(ofMillis(random.nextInt(10) == 0 ? random.nextInt(300) : random.nextInt(3)));
        }
    }

    /** Mends the links, and releases whatever is granted until every call has ended. */
    void finish() {
        nodes.forEach(RandomSchedule::heal);
        finishing = true;
        for (int step = 0; step < 5000 && !(calls.isEmpty() && releases.isEmpty()); step++) {
            while (!releases.isEmpty()) {
                releases.remove(0).run();
            }
            advance(ofMillis(20));
        }
        assertThat(calls)
                .as("calls that never ended, while the store has %s", holders())
                .isEmpty();
        advance(LEASE.multipliedBy(4));
        assertThat(candidates).as("leaders that were never deposed").noneMatch(TermChecker::isInOffice);
    }

    /** After {@link #finish()}, a tick that every client fires is run, and only once. */
    void assertNextTickRuns() {
        Instant tick = presentTick();
        nodes.forEach(node -> runJob(node.client.getJob(JOB), tick, Duration.ZERO));
        finish();
        assertThat(jobs.ticksRun).contains(tick);
    }

    /** After {@link #assertNextTickRuns()}, an orphan would still be renewed, and so be in the store. */
    void assertNothingIsLeft() {
        assertThat(world.namesInStore())
                .as("names in the store, which has %s", holders())
                .isZero();
        assertThat(world.timersSet())
                .as("timers, besides that of the job's record")
                .isOne();
        assertThat(nodes).allMatch(node -> node.client.busyNames() == 0);
    }

    private List<String> holders() {
        return Stream.of(MUTEX, READ_WRITE, SEMAPHORE, LOOP, JOB, ELECTION)
                .flatMap(name -> world.holders(name).stream().map(holder -> name + ": " + holder))
                .toList();
    }

    private void act(Node node) {
        int roll = random.nextInt(100);
        if (roll < 18) {
            acquireOne(node);
        } else if (roll < 20) {
            acquire(node.client.getMutex(LOOP), lease -> checker.received(lease, WHOLE));
        } else if (roll < 22) {
            acquireMany(node);
        } else if (roll < 27) {
            Instant tick = presentTick().minus(TICK.multipliedBy(random.nextInt(2)));
            runJob(node.client.getJob(JOB, pick(OPTIONS)), tick, someWait());
        } else if (roll < 33) {
            startThread(node);
        } else if (roll < 35) {
            revoke();
        } else if (roll < 39 && !cancellable.isEmpty()) {
            pick(cancellable).cancel(false);
        } else if (roll < 96 && !releases.isEmpty() && random.nextInt(4) > 0) {
            releases.remove(random.nextInt(releases.size())).run();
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

    private void acquireOne(Node node) {
        String name = pick(NAMES);
        LockOptions options = pick(OPTIONS);
        boolean seldom = random.nextInt(4) == 0;
        if (name.equals(MUTEX) && seldom) {
            acquire(node.client.getMutex(name, options).ownedBy(OWNER), lease -> {
                releases.add(() -> calls.add(
                        world.threads.start(() -> operator.client.getMutex(name).release(OWNER))));
                return checker.received(lease, WHOLE);
            });
        } else if (name.equals(MUTEX) || seldom) {
            acquire(node.client.getMutex(name, options), lease -> checker.received(lease, WHOLE));
        } else if (name.equals(READ_WRITE)) {
            acquire(node.client.getReadWriteLock(name, options).readSide(), lease -> checker.received(lease, READER));
        } else {
            int permits = 1 + random.nextInt(2);
            acquire(
                    node.client.getSemaphore(name, PERMITS, options).permits(permits),
                    lease -> checker.received(lease, permits * WHOLE / PERMITS));
        }
    }

    private void acquireMany(Node node) {
        MultiLock lock = node.client.getMultiLock(List.of(pick(NAMES), pick(NAMES), pick(NAMES)), pick(OPTIONS));
        acquire(lock, lease -> {
            if (lock.names().size() > 1) {
                taken.add(Path.MULTI_LOCK);
                lease.onLost(loss -> taken.add(Path.MULTI_LOCK_LOST));
            }
            return checker.receivedAll(lease, lock.names());
        });
    }

    private void acquire(Leasable lock, Function<Lease, Held> report) {
        CompletableFuture<Lease> call;
        if (random.nextInt(3) == 0) {
            call = lock.acquireAsync();
        } else {
            Duration wait = someWait();
            Runnable ended = checker.timedCall(wait, lock);
            call = lock.acquireAsync(wait);
            calls.add(call.whenComplete((lease, failure) -> ended.run()));
        }
        cancellable.add(call);
        calls.add(call.thenAccept(lease -> {
            Held held = report.apply(lease);
            taken.add(Path.GRANT);
            releases.add(() -> {
                held.releasing();
                release(lease);
            });
        }));
    }

    private void release(Lease lease) {
        InjectedErrors.insistOn(() -> calls.add(lease.closeAsync()), lease::isValid);
    }

    /** A candidate leaves only when it is elected in the end, which shows that it has stayed in the race. */
    private void joinElection(Node node) {
        CompletableFuture<Election.Candidate> candidate = new CompletableFuture<>();
        CompletableFuture<Void> left = new CompletableFuture<>();
        TermChecker terms = new TermChecker(checker, lease -> {
            taken.add(Path.ELECTED);
            if (finishing) {
                candidate.join().close();
                left.complete(null);
            } else {
                releases.add(() -> release(lease));
            }
        });
        candidates.add(terms);
        calls.add(left);
        candidate.complete(node.client.getElection(ELECTION).join(terms));
    }

    private void runJob(Job job, Instant tick, Duration wait) {
        CompletableFuture<Job.Outcome> call = jobs.run(job, tick, wait);
        cancellable.add(call);
        calls.add(call.thenAccept(outcome -> taken.add(Path.valueOf("JOB_" + outcome))));
    }

    private void startThread(Node node) {
        BlockingCallers caller = newCaller();
        DistributedReadWriteLock readWrite = node.client.getReadWriteLock(READ_WRITE, pick(OPTIONS));
        calls.add(world.threads.start(
                switch (random.nextInt(5)) {
                    case 0 -> () -> caller.downgradeHandle(readWrite);
                    case 1 -> () -> caller.downgradeThread(readWrite);
                    default -> () -> caller.lockInALoop(node, LOOP);
                }));
    }

    private void revoke() {
        List<Lease> leases = checker.leases();
        if (leases.isEmpty()) {
            return;
        }
        Lease lease = pick(leases);
        BlockingCallers caller = newCaller();
        calls.add(world.threads.start(
                random.nextInt(3) == 0
                        ? () -> operator.client.admin().forceRelease(lease.name(), ANY_HOLDER)
                        : () -> caller.revoke(operator.client.admin(), lease)));
    }

    private void lost(LeaseLoss loss) {
        if (loss.reason() == LeaseLoss.Reason.REVOKED) {
            taken.add(loss.explanation()
                    .map(reason -> reason.equals(ANY_HOLDER) ? Path.FORCED_RELEASE : Path.REVOCATION)
                    .orElse(Path.RELEASE_BY_OWNER_ID));
        } else if (loss.reason() == LeaseLoss.Reason.DEADLINE_PASSED) {
            taken.add(Path.DEADLINE_PASSED);
        }
    }

    private void advance(Duration time) {
        world.advance(time);
        while (!world.retries().isEmpty()) {
            world.advance(ofMillis(1));
        }
        cancellable.removeIf(CompletableFuture::isDone);
        calls.removeIf(RandomSchedule::hasEndedProperly);
        checker.check();
    }

    private static boolean hasEndedProperly(CompletableFuture<?> call) {
        if (!call.isDone()) {
            return false;
        }
        Throwable failure = call.handle((result, thrown) -> thrown).join();
        if (failure != null && !isExpected(failure)) {
            throw new AssertionError("A call failed in a way that it should not", failure);
        }
        return true;
    }

    private static boolean isExpected(Throwable failure) {
        return failure instanceof CompletionException
                ? isExpected(failure.getCause())
                : failure instanceof LockTimeoutException
                        || failure instanceof StoreUnavailableException
                        || failure instanceof LeaseLostException
                        || failure instanceof InjectedErrors.Injected
                        || failure instanceof CancellationException;
    }

    private BlockingCallers newCaller() {
        return new BlockingCallers(world, checker, taken::add, new Random(random.nextLong()));
    }

    private Instant presentTick() {
        return Job.tickAt(Instant.EPOCH.plus(TICK).plusNanos(world.now()), TICK);
    }

    private Duration someWait() {
        return ofMillis(random.nextBoolean() ? 0 : random.nextInt(1500));
    }

    private <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    private static void heal(Node node) {
        node.trips = () -> new Trip(ofMillis(1), Duration.ZERO);
        node.deaf = false;
    }

    /** No trip is instant, so that every answer comes from a timer, after which the clock waits for the threads. */
    private static Trip badTrip(Random random) {
        Duration there = ofNanos(1).plusMillis(random.nextInt(random.nextInt(8) == 0 ? 3000 : 20));
        return switch (random.nextInt(8)) {
            case 0 -> Trip.LOST;
            case 1 -> new Trip(there, null);
            case 2 -> new Trip(there, ofMillis(random.nextInt(2500)));
            default -> new Trip(there, ofMillis(random.nextInt(20)));
        };
    }
}
