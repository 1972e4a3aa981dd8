package dev.holdfast;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Chooses one leader among the candidates for a name, in order of arrival. The leader is whoever holds the lock of that
 * name. A fixed lease or a maximum hold time limits each term.
 */
public interface Election {

    /** Returns the name of this election. */
    String name();

    /**
     * Enters the race, and returns at once. The candidate goes back into it after each term, and rides out outages of
     * any length, until it or its client is closed.
     *
     * @throws IllegalStateException if the client is closed
     */
    Candidate join(Listener listener);

    /** Like {@link #join(Listener)}, for a candidate that is asked instead of listened to. */
    default Candidate join() {
        return join(new Listener() {
            @Override
            public void elected(Lease lease) {}

            @Override
            public void deposed(Optional<LeaseLoss> loss) {}
        });
    }

    /**
     * Asks the store who leads. Empty means nobody, as between two terms.
     *
     * @throws StoreUnavailableException if it does not answer
     */
    Optional<LockHolder> leader();

    /** One entry in the race. It is thread-safe. */
    interface Candidate extends AutoCloseable {

        /** Returns the lease of the present term, if this candidate leads. It does no I/O. Closing it resigns. */
        Optional<Lease> lease();

        /** Tells whether this candidate leads. It reads the clock and does no I/O, so it notices a pause at once. */
        default boolean isLeader() {
            return lease().isPresent();
        }

        /**
         * Waits, through any outage, until this candidate leads and {@link Listener#elected} has returned. However the
         * wait ends, the candidate stays in the race.
         *
         * @throws ConfigurationException if the store refuses this client's commands
         * @throws IllegalStateException if the candidate or its client is closed
         */
        Lease awaitLeadership() throws InterruptedException;

        /**
         * Like {@link #awaitLeadership()}, but ends within {@code wait} plus one second. Empty means not elected yet.
         *
         * @throws StoreUnavailableException if the time is up and the store does not answer
         */
        Optional<Lease> awaitLeadership(Duration wait) throws InterruptedException;

        /** Like {@link #awaitLeadership()}, without blocking: the future fails instead. Cancelling it ends only the wait. */
        CompletableFuture<Lease> awaitLeadershipAsync();

        /**
         * Ends the present term, if there is one, and goes to the back of the race. The lease is invalid at once, and
         * others can be elected once {@link Listener#deposed} has returned. This waits up to three seconds for that,
         * except inside the listener. It throws nothing, even if the store is unreachable.
         */
        void resign();

        /** Like {@link #resign()}, but leaves the race for good. Closing twice is harmless. */
        @Override
        void close();
    }

    /**
     * Hears of a candidate's terms, on the client's callback and listener threads. The calls alternate and never
     * overlap, so keep them short: start and stop the leader's work here, and do it elsewhere.
     */
    interface Listener {

        /**
         * A term has begun, and the lease has its token. If the term ends before this returns, the thread is
         * interrupted. If this throws, that is logged, and the candidate resigns and sits out a second.
         */
        void elected(Lease lease);

        /**
         * The term has ended, by resignation if there is no loss. A leader that is cut off hears this before the store
         * can elect another. What it throws is logged.
         */
        void deposed(Optional<LeaseLoss> loss);
    }
}
