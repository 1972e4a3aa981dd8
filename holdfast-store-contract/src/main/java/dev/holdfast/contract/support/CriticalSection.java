package dev.holdfast.contract.support;

import dev.holdfast.Lease;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A protected resource, which fails a holder that is not alone or whose token is not the highest yet. */
public final class CriticalSection {
    private final AtomicInteger inside = new AtomicInteger();

    // Plain fields, so that they also rely on the lock to order memory.
    private long highestToken;
    private int visits;

    /** Does a little work under this lease. */
    public void visit(Lease lease) {
        check(inside.incrementAndGet() == 1, "is not alone", lease);
        check(lease.isValid(), "is not valid", lease);
        check(lease.token() > highestToken, "has a token that is not the highest", lease);
        int before = visits;
        highestToken = lease.token();
        // Gives a second holder time to show itself.
        LockSupport.parkNanos(1);
        visits = before + 1;
        inside.decrementAndGet();
    }

    /** Returns how many visits there were. Call it once they have ended. */
    public int visits() {
        return visits;
    }

    private static void check(boolean condition, String otherwise, Lease lease) {
        if (!condition) {
            throw new AssertionError(lease + " " + otherwise);
        }
    }
}
