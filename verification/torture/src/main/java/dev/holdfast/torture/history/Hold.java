package dev.holdfast.torture.history;

/**
 * A lease's share of one name.
 *
 * @param granted just after the caller received it
 * @param from the same, except that a downgraded lease carries on from its write lease
 */
public record Hold(Call call, TargetLock target, int weight, long token, String leaseId, long granted, long from) {

    /** Returns a span throughout which it was certainly valid. */
    public TimeSpan span() {
        return new TimeSpan(from, call.validUntil());
    }

    /** Tells whether the two may not be valid together. One worker's leases overlap only in a downgrade. */
    public boolean excludes(Hold other) {
        return weight + other.weight > target.capacity() && !call.worker().equals(other.call.worker());
    }

    /** Returns the store's grant, which the leases of local hand-offs share. */
    public String grantId() {
        return leaseId.substring(0, Math.max(0, leaseId.lastIndexOf(':')));
    }

    @Override
    public String toString() {
        return call.worker() + " (token " + token + ")";
    }
}
