package dev.holdfast.engine.partitions;

import dev.holdfast.Election;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.Partitions;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.Waiter;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.recipes.LeaderTerm;
import dev.holdfast.engine.support.ClientContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One member's hold on one partition, from the try for its lock until the listener has heard of its end. The owner of a
 * partition is its leader, so the time in between is a {@link LeaderTerm}. Its member's monitor guards it.
 */
final class Ownership implements Election.Listener {
    final int partition;

    private final PartitionMember member;
    private final Partitions.Listener listener;
    private final ClientContext context;
    private final Attempt attempt;
    /** The membership under which it was taken, and with whose loss it ends. */
    private final HeldLease permit;

    private volatile @Nullable LeaderTerm term;
    private volatile boolean givenUp;
    private volatile boolean accepted;
    private volatile boolean rejected;
    private volatile boolean ended;
    private boolean begun;
    private boolean handingOver;

    Ownership(PartitionMember member, int partition, Acquirer lock, HeldLease permit, Partitions.Listener listener) {
        this.member = member;
        this.partition = partition;
        this.permit = permit;
        this.listener = listener;
        context = lock.context();
        attempt = new Attempt(lock, member.claimant, member::wake);
    }

    @Override
    public void elected(Lease lease) {
        listener.assigned(partition, lease);
        accepted = true;
    }

    @Override
    public void deposed(Optional<LeaseLoss> loss) {
        listener.withdrawn(partition, loss);
    }

    /** Takes the steps that are due, and tells whether it is all over. */
    boolean advance() {
        LeaderTerm present = term;
        if (present == null) {
            Waiter.Outcome outcome = attempt.poll();
            if (!(outcome instanceof Waiter.Won won)) {
                if (outcome instanceof Waiter.Failed failed) {
                    member.report(failed.error());
                }
                return outcome != null;
            }
            present = new LeaderTerm(context, won.lease(), this, PartitionMember.LISTENER_FAILURES);
            term = present;
        }
        LeaseLoss loss = permit.loss();
        if (loss != null) {
            present.lease.firstPart().lose(loss.reason(), loss.explanation().orElse(""));
        } else if (givenUp && !handingOver) {
            present.handOver();
            handingOver = true;
        }
        if (!begun) {
            LeaderTerm beginning = present;
            context.callbacks.runTermListener(() -> begin(beginning));
            begun = true;
        }
        return ended;
    }

    /** Has the partition withdrawn, and then released. */
    void giveUp() {
        givenUp = true;
        var unused = advance();
    }

    /** Returns the lease while the partition is owned. Any thread may call it. */
    Optional<Lease> lease() {
        LeaderTerm present = term;
        return present != null && !givenUp && present.lease.isValid() && permit.isValid()
                ? Optional.of(present.lease)
                : Optional.empty();
    }

    boolean isBeingTaken() {
        return term == null;
    }

    /** Tells whether it counts towards the quota. */
    boolean isKept() {
        return isBeingTaken() ? !givenUp : lease().isPresent();
    }

    /** Tells whether {@code assigned} has returned normally. */
    boolean isAccepted() {
        return accepted;
    }

    /** Tells whether {@code assigned} threw, and not because it was interrupted by the end. */
    boolean isRejected() {
        return rejected && !givenUp && !wasLost();
    }

    boolean wasLost() {
        LeaderTerm present = term;
        return present != null && present.lease.loss() != null;
    }

    boolean isInListener() {
        LeaderTerm present = term;
        return present != null && present.isInListener();
    }

    private void begin(LeaderTerm beginning) {
        rejected = !beginning.begin();
        context.retries.whenDone(beginning.ended(), () -> {
            ended = true;
            member.wake();
        });
    }
}
