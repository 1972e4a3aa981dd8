package dev.holdfast.torture.history;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** One attempt to take a lease, and all that its worker then saw of that lease. */
public final class Call {
    private final RecordedProcess process;
    private final String worker;
    private final long asked;
    private final OptionalLong limit;
    private final List<TargetLock> targets;

    OptionalLong answered = OptionalLong.empty();
    OptionalLong seenValid = OptionalLong.empty();
    OptionalLong noticed = OptionalLong.empty();
    long deadline = Long.MIN_VALUE;
    boolean released;
    boolean untold;
    final List<LossNotice> lossNotices = new ArrayList<>();

    /** A call of the loss listener. */
    public record LossNotice(long time, String reason) {}

    Call(RecordedProcess process, String worker, long asked, OptionalLong limit, List<TargetLock> targets) {
        this.process = process;
        this.worker = worker;
        this.asked = asked;
        this.limit = limit;
        this.targets = targets;
    }

    /** Returns the process that made the call. */
    public RecordedProcess process() {
        return process;
    }

    /** Returns a name that no other worker of the run has. */
    public String worker() {
        return worker;
    }

    /** Returns a time just before the call. */
    public long asked() {
        return asked;
    }

    /** Returns how long it was willing to wait, if there was a limit. */
    public OptionalLong limit() {
        return limit;
    }

    /** Returns what it asked for. */
    public List<TargetLock> targets() {
        return targets;
    }

    /** Returns a time just after it returned, unless its process ended first. */
    public OptionalLong answered() {
        return answered;
    }

    /** Tells whether its lease was ever seen valid. */
    public boolean wasValid() {
        return seenValid.isPresent();
    }

    /** Returns the latest deadline that the lease gave. The true one is no earlier. */
    public long deadline() {
        return deadline;
    }

    /** Returns when the lease was first known to be lost, if it was. */
    public OptionalLong noticed() {
        return noticed;
    }

    /** Tells whether the worker let go of a valid lease. */
    public boolean released() {
        return released;
    }

    /** Tells whether the lease was lost, and its listener never ran although the process lived on. */
    public boolean untold() {
        return untold;
    }

    /** Returns the calls of the loss listener. */
    public List<LossNotice> lossNotices() {
        return lossNotices;
    }

    /**
     * Returns a time until which {@code isValid()} was certainly true. A lease that ran out was valid until its deadline,
     * even if its holder was frozen or killed and could not look.
     */
    public long validUntil() {
        long seen = seenValid.orElseThrow();
        boolean ranOut =
                !released && lossNotices.stream().allMatch(told -> told.reason().equals("DEADLINE_PASSED"));
        // A partition that ended early did so with its member, at some time before it was noticed.
        ranOut &= !targets.get(0).isPartition() || noticed.orElse(Long.MAX_VALUE) >= deadline;
        return ranOut ? Math.max(seen, Math.min(deadline, noticed.orElse(Long.MAX_VALUE))) : seen;
    }

    void sawValid(long time) {
        seenValid = OptionalLong.of(Math.max(time, seenValid.orElse(time)));
    }

    void sawLost(long time) {
        noticed = OptionalLong.of(Math.min(time, noticed.orElse(time)));
    }
}
