package dev.holdfast.internal;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockMode;
import java.time.Duration;
import java.util.List;

/** The engine's lease on one name, with what a fence must know of it. A lease on several names has a part for each. */
public interface LeasePart extends Lease {
    /**
     * Returns the parts of a lease.
     *
     * @throws ConfigurationException if the application has wrapped it
     */
    static List<LeasePart> of(Lease lease) {
        if (lease instanceof Whole whole) {
            return whole.parts();
        }
        throw new ConfigurationException("A " + lease.getClass().getName()
                + " cannot be fenced, because Holdfast did not make it. Use the lease that it wraps.");
    }

    LockMode mode();

    /** Returns what {@link EngineAccess#storeAddress} does for its client. */
    String storeAddress();

    /** Returns how long ago it was granted. */
    Duration age();

    boolean isFixed();

    boolean isReleased();

    /** Ends the lease, unless it has ended, because a later holder has been seen. It returns what to throw. */
    LeaseLostException superseded();

    /** What every lease that Holdfast makes offers besides. */
    interface Whole {
        List<LeasePart> parts();
    }
}
