package dev.holdfast.engine.partitions;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Lease;
import dev.holdfast.Partitions;
import dev.holdfast.engine.partitions.Membership.Standing;
import dev.holdfast.engine.recipes.LeaderTerm;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Polling;
import dev.holdfast.spi.Claimant;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One member of a group. Nobody assigns partitions: each member reads who the members are ({@link Membership}), works out
 * its quota, and gives up or takes partitions until it has that many ({@link Holdings}). Only the partitions' locks
 * exclude, so members whose views differ for a while can be out of balance, but never own the same partition.
 *
 * <p>All of that happens in {@link #advance}, which looks at the present state and does what is due. It runs after each
 * answer of the store and twice a second, so a step that an error of the JVM has cut off is simply taken again.
 */
final class PartitionMember implements Partitions.Member {
    private static final Logger log = LoggerFactory.getLogger(Partitions.class);

    static final LeaderTerm.FailureLog LISTENER_FAILURES = new LeaderTerm.FailureLog(
            log,
            "The listener failed on the assignment of partition {}, which is withdrawn",
            "The listener failed on the withdrawal of partition {}");

    private static final long MAX_TICK = 500 * Scheduler.MILLI;
    /** How long joining and closing block, and how long a slow withdrawal keeps a closed member on the roster. */
    private static final long WAIT = 3000 * Scheduler.MILLI;
    /** How long a member whose listener accepts nothing leaves its share to the others. */
    private static final long TIME_ASIDE = 30_000 * Scheduler.MILLI;

    private static final long REPORT_GAP = 60_000 * Scheduler.MILLI;

    final Claimant claimant;
    /** The longest time between two steps. A client that renews more often than that also reacts sooner. */
    final long tick;

    private final PartitionsView group;
    private final ClientContext context;
    private final Membership membership;
    private final Holdings holdings;
    private final AtomicBoolean woken = new AtomicBoolean();

    private volatile boolean closed;
    private volatile boolean left;
    private volatile boolean clientWasClosed;

    // Guarded by this object's monitor.
    private boolean advancing;
    private long leaveBy = Scheduler.NEVER;
    private @Nullable Class<?> reported;
    private long reportedAt;
    private long nextUnworkedReport = Long.MIN_VALUE;

    PartitionMember(PartitionsView group, Partitions.Listener listener) {
        this.group = group;
        context = group.context();
        claimant = context.claimant(null);
        tick = Math.min(MAX_TICK, group.members().settings().interval());
        membership = new Membership(this, group);
        holdings = new Holdings(this, group, listener);
    }

    @Override
    public Set<Integer> owned() {
        throwIfRefused();
        return closed ? Collections.emptySortedSet() : holdings.owned();
    }

    @Override
    public Optional<Lease> lease(int partition) {
        if (partition < 0 || partition >= group.count()) {
            throw new IllegalArgumentException(Text.quote(group.name()) + " has no partition " + partition
                    + ". Give 0 to " + (group.count() - 1) + ".");
        }
        throwIfRefused();
        return closed ? Optional.empty() : holdings.lease(partition);
    }

    @Override
    public void close() {
        closed = true;
        // On this thread, so that a listener which closes its own member is not interrupted.
        advance();
        if (!holdings.isInListener()) {
            Polling.until(() -> left || (context.isClosed() && holdings.isEmpty()), Scheduler.MILLI, WAIT);
        }
    }

    @Override
    public String toString() {
        return "Member[" + Text.quote(group.name()) + ", "
                + (closed ? "closed" : "owns " + holdings.owned().size() + " of " + group.count()) + "]";
    }

    /** Starts, and waits for the store's first word. If this throws, the member does not stay. */
    void join() {
        boolean joined = false;
        try {
            context.scheduler.at(context.scheduler.now() + tick, this::onTick);
            wake();
            Polling.until(() -> membership.tried || context.isClosed(), Scheduler.MILLI, WAIT);
            throwIfRefused();
            joined = true;
        } finally {
            if (!joined) {
                closed = true;
            }
        }
    }

    /** Has {@link #advance} run soon, on a thread that may call the probe and that no listener can hold up. */
    void wake() {
        if (!woken.getAndSet(true)) {
            context.callbacks.runWatched(this::advance);
        }
    }

    synchronized void advance() {
        woken.set(false);
        // A closed client has no threads, and runs what a step sets off inside that step.
        if (advancing || left) {
            return;
        }
        advancing = true;
        try {
            long now = context.scheduler.now();
            holdings.advance(now);
            if (closed) {
                leave(now);
            } else if (!context.isClosed()) {
                balance(now);
            }
        } finally {
            advancing = false;
        }
    }

    /** Logs a failure that the member rides out, but the same kind only once a minute. */
    void report(RuntimeException error) {
        long now = context.scheduler.now();
        if (closed || context.isClosed() || (error.getClass() == reported && now - reportedAt < REPORT_GAP)) {
            return;
        }
        // What is refused while joining is thrown instead.
        if (membership.tried || !(error instanceof ConfigurationException)) {
            reported = error.getClass();
            reportedAt = now;
            context.callbacks.log(
                    () -> log.warn("A member of {} keeps trying: {}", Text.quote(group.name()), error.getMessage()));
        }
    }

    /** Logs, once a minute, that the listener keeps this member below its quota. */
    void reportUnworked(long working, int quota, int lastRejected) {
        long now = context.scheduler.now();
        if (now >= nextUnworkedReport) {
            nextUnworkedReport = now + REPORT_GAP;
            context.callbacks.log(() -> log.warn(
                    "A member of {} works on only {} of its {} partitions, because its listener keeps throwing, last for"
                            + " partition {}. No member takes more than its share, so the rest stay unworked. Mend the"
                            + " cause, or close this member if the others can do the work.",
                    Text.quote(group.name()),
                    working,
                    quota,
                    lastRejected));
        }
    }

    private void balance(long now) {
        Standing standing = membership.advance(now);
        if (standing == null) {
            holdings.stopSearching();
        } else if (standing.members() > 1 && holdings.acceptsNothing()) {
            membership.standAside(now + TIME_ASIDE);
            holdings.startAfresh();
            context.callbacks.log(() -> log.warn(
                    "A member of {} leaves its share to the others for 30 s, because its listener accepts no partition",
                    Text.quote(group.name())));
        } else if (!holdings.adjustTo(standing, now)) {
            membership.readNow();
        }
    }

    /** The permit goes last, so that the others find the partitions free, and no group of another count starts early. */
    private void leave(long now) {
        leaveBy = Math.min(leaveBy, now + WAIT);
        holdings.giveUpAll();
        boolean withdrawn = holdings.isEmpty();
        if (withdrawn || now >= leaveBy) {
            left = membership.leave(now) && withdrawn;
        }
    }

    private void onTick() {
        if (left) {
            return;
        }
        // A client that is still closing after a whole tick gives a grace, in which the partitions can go in order.
        if (clientWasClosed) {
            closed = true;
        }
        clientWasClosed = context.isClosed();
        context.callbacks.runWatched(this::advance);
        // Last, so that if anything here fails and is repeated, there are not two timers.
        context.scheduler.at(context.scheduler.now() + tick, this::onTick);
    }

    private void throwIfRefused() {
        ConfigurationException refusal = membership.refusal;
        if (refusal != null && !closed && !context.isClosed()) {
            throw new ConfigurationException(String.valueOf(refusal.getMessage()), refusal);
        }
    }
}
