package dev.holdfast;

import java.util.List;

/** Threads that wait for each other in a cycle. {@code toString()} describes it in one line. */
public interface Deadlock {

    /** Returns the cycle. Each link waits for what the next one holds, and the last for what the first holds. */
    List<Link> links();

    /** One thread of a cycle. */
    interface Link {

        /** Returns who it is, and how and since when it waits. */
        LockWaiter waiter();

        /** Returns the name that it holds, and that the previous link waits for. */
        String holds();

        /** Returns the id of its lease on that name. Revoking it breaks the cycle. */
        String leaseId();

        /** Returns the name that it waits for. */
        String waitsFor();
    }
}
