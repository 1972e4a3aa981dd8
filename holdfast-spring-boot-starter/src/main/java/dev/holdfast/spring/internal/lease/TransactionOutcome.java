package dev.holdfast.spring.internal.lease;

/** What has become of a transaction or a savepoint. One whose end is unknown has not committed. */
public final class TransactionOutcome {
    private volatile boolean committed;
    private volatile boolean undone;

    public void ended(boolean hasCommitted) {
        committed = hasCommitted;
        undone = !hasCommitted;
    }

    boolean isCommitted() {
        return committed;
    }

    boolean isUndone() {
        return undone;
    }
}
