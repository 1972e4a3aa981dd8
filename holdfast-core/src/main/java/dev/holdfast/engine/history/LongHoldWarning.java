package dev.holdfast.engine.history;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockMode;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.internal.Probe;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs one warning for each lease that is held for too long, with the stack of the thread that took it. */
public final class LongHoldWarning implements Probe {
    private static final Logger log = LoggerFactory.getLogger(Lease.class);

    private final ClientContext context;
    private final Duration limit;

    public LongHoldWarning(ClientContext context, Duration limit) {
        this.context = context;
        this.limit = limit;
    }

    @Override
    public Watch waitStarted(String name, LockMode mode) {
        return new Alarm();
    }

    private void warn(HeldLease lease, Thread asker) {
        String thread = lease.owner.claimant.thread();
        // A job or a multi-lock asks from one of the client's own threads, on behalf of the thread that it names.
        boolean onBehalf = lease.owner.kind == LeaseOwner.Kind.ASYNC_HANDLE
                && asker.getName().startsWith("holdfast-");
        StackTraceElement[] stack = onBehalf ? stackOf(thread) : asker.getStackTrace();
        if (lease.hasEnded()) {
            return;
        }
        log.warn(
                "Lock {} (token {}) has been held for more than {}. It was taken by thread {}, {}",
                Text.quote(lease.name()),
                lease.token(),
                Text.of(limit),
                Text.quote(thread),
                stack.length == 0
                        ? "which has ended or cannot be found."
                        : Stream.of(stack)
                                .map(frame -> System.lineSeparator() + "\tat " + frame)
                                .collect(Collectors.joining("", "which is now", "")));
    }

    /** Returns the stack of the only thread of this name, or an empty one. */
    private static StackTraceElement[] stackOf(String name) {
        List<StackTraceElement[]> stacks = Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> thread.getKey().getName().equals(name))
                .map(Map.Entry::getValue)
                .toList();
        return stacks.size() == 1 ? stacks.get(0) : new StackTraceElement[0];
    }

    private final class Alarm implements Watch {
        private final Thread asker = Thread.currentThread();
        private volatile @Nullable HeldLease lease;
        private volatile Scheduler.@Nullable Timer timer;

        @Override
        public void leaseOffered(LeasePart offered) {
            lease = (HeldLease) offered;
        }

        @Override
        public void leaseBegan() {
            HeldLease held = lease;
            // A leader or the owner of a partition is meant to hold for ever.
            if (held == null || held.owner.kind == LeaseOwner.Kind.CANDIDATE) {
                return;
            }
            try {
                timer = context.scheduler.at(held.since + limit.toNanos(), () -> ring(held));
                if (held.hasEnded()) {
                    leaseEnded(0, null);
                }
            } catch (VirtualMachineError e) {
                // A warning is not worth failing a lock for.
            }
        }

        @Override
        public void leaseEnded(long nanos, LeaseLoss.@Nullable Reason loss) {
            Scheduler.Timer set = timer;
            if (set != null) {
                set.cancel();
            }
        }

        private void ring(HeldLease held) {
            if (!held.hasEnded()) {
                context.callbacks.log(() -> warn(held, asker));
            }
        }
    }
}
