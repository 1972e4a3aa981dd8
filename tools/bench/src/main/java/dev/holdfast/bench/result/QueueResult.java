package dev.holdfast.bench.result;

/**
 * A long queue on one name, at rest and as it drains.
 *
 * @param restingCpu the share of a core that Redis used while all waited
 * @param outOfOrder how many got a lower token than the one that had queued just ahead of them
 */
public record QueueResult(Kind kind, int waiters, double restingCpu, double drainSeconds, int outOfOrder) {
    public static final int WAITERS = 10_000;
    public static final int MANY_WAITERS = 100_000;

    /** What the waiters ask for. */
    public enum Kind {
        FAIR,
        READER,
        PERMIT
    }

    public double microsPerWaiter() {
        return drainSeconds * 1e6 / waiters;
    }

    public static QueueResult from(KeyValueLine line) {
        return new QueueResult(
                Kind.valueOf(line.text("kind")),
                line.integer("waiters"),
                line.number("resting_cpu"),
                line.number("drain_s"),
                line.integer("out_of_order"));
    }

    public KeyValueLine toLine() {
        return new KeyValueLine("queue")
                .with("kind", kind)
                .with("waiters", waiters)
                .with("resting_cpu", restingCpu)
                .with("drain_s", drainSeconds)
                .with("out_of_order", outOfOrder);
    }
}
