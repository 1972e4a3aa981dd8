package dev.holdfast;

import java.util.Optional;

/** Chooses one leader among the candidates for a name. The leader is whoever holds the lock of that name. */
public interface Election {

    /** Returns the name of this election. */
    String name();

    /** Enters the race, and returns at once. The candidate goes back into it after each term, until it is closed. */
    Candidate join(Listener listener);

    /**
     * Asks the store who leads.
     *
     * @throws StoreUnavailableException if it does not answer
     */
    Optional<LockHolder> leader();

    /** One entry in the race. */
    interface Candidate extends AutoCloseable {

        /** Returns the lease of the present term, if this candidate leads. It does no I/O. */
        Optional<Lease> lease();

        /** Tells whether this candidate leads. It does no I/O. */
        default boolean isLeader() {
            return lease().isPresent();
        }

        /** Ends the present term, if there is one, and goes to the back of the race. */
        void resign();

        /** Ends the present term, if there is one, and leaves the race. */
        @Override
        void close();
    }

    /** Hears of a candidate's terms. The calls alternate, and never overlap. */
    interface Listener {

        /** A term has begun. The lease has its token. */
        void elected(Lease lease);

        /** The term has ended, by resignation if there is no loss. */
        void deposed(Optional<LeaseLoss> loss);
    }
}
