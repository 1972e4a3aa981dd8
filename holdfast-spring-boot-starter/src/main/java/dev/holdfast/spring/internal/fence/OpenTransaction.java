package dev.holdfast.spring.internal.fence;

import dev.holdfast.Lease;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.spring.internal.lease.SharedLease;
import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;

/**
 * A transaction of this thread that has a fence, as seen by a lock that is taken while it runs. This class uses nothing of
 * Spring's transactions, which an application need not have.
 */
public abstract class OpenTransaction {
    private static final ThreadLocal<List<OpenTransaction>> OPEN = ThreadLocal.withInitial(ArrayList::new);

    /** Puts the running transactions under the leases of an annotated call, unless the call steps out of them. */
    public static void enter(List<SharedLease> holds, MethodInvocation call) {
        for (OpenTransaction transaction : OPEN.get()) {
            if (transaction.isRunning() && !transaction.isSuspendedBy(call)) {
                transaction.join(ThreadLeases.fenceable(ThreadLeases.partsOf(holds)));
            }
        }
    }

    /** Puts the running transactions under a lease that the application shows. */
    public static void enter(Lease lease) {
        for (OpenTransaction transaction : OPEN.get()) {
            if (transaction.isRunning()) {
                transaction.join(ThreadLeases.fenceable(LeasePart.of(lease).stream()));
            }
        }
    }

    static List<OpenTransaction> ofThread() {
        return OPEN.get();
    }

    /** Tells whether it is not suspended. */
    abstract boolean isRunning();

    abstract boolean isSuspendedBy(MethodInvocation call);

    /** Whatever this throws is thrown again in place of the commit. */
    abstract void join(List<LeasePart> parts);
}
