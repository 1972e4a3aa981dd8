package dev.holdfast.engine.partitions;

import dev.holdfast.ConfigurationException;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.Waiter;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keeps one member's permit, and reads the {@link Roster} every few seconds. Its member's monitor guards it. */
final class Membership {
    private static final long READ_INTERVAL = 2000 * Scheduler.MILLI;
    /** As many holders as Redis lists in one call. */
    private static final int FEW_MEMBERS = 1000;

    /** Why the store does not accept this member, for as long as it does not. */
    volatile @Nullable ConfigurationException refusal;
    /** Whether the first try to join has come to an end, good or bad. */
    volatile boolean tried;

    private final PartitionMember member;
    private final PartitionsView group;
    private final ClientContext context;
    private final Acquirer semaphore;

    private @Nullable Attempt attempt;
    private @Nullable HeldLease permit;
    private @Nullable CompletableFuture<Boolean> release;
    private @Nullable Standing standing;
    private @Nullable CompletableFuture<Occupancy> reading;
    private long askedAt;
    private long nextRead;
    /** Whether the latest read failed, or did not list this member. */
    private boolean readInVain;

    private long asideUntil;
    /** The store's refusal of the permit, until the roster has shown whether the count is the cause. */
    private @Nullable ConfigurationException unexplained;

    Membership(PartitionMember member, PartitionsView group) {
        this.member = member;
        this.group = group;
        context = group.context();
        semaphore = group.members();
    }

    /** Acts on the store's answers and asks what is due. Returns nothing unless this is a member now. */
    @Nullable
    Standing advance(long now) {
        if (permit != null && !permit.isValid()) {
            standing = null;
            nextRead = now;
            permit = null;
        }
        if (reading != null && reading.isDone()) {
            Throwable failure = reading.handle((found, error) -> error).join();
            readInVain = failure != null;
            if (failure == null) {
                read(Roster.of(reading.join().holders(), askedAt), now);
            } else {
                failed(Errors.storeFailure("inspect", semaphore.name(), Futures.unwrap(failure)));
            }
            reading = null;
        }
        finishAttempt(now);
        if (reading == null && attempt == null && now >= nextRead) {
            askedAt = now;
            reading = inspect();
            nextRead = now + readInterval();
            context.retries.whenDone(reading, member::wake);
        }
        return standing;
    }

    /** Has the roster read ahead of its time, unless the last read was of no use: the next may be none either. */
    void readNow() {
        if (reading == null && !readInVain) {
            nextRead = 0;
            member.wake();
        }
    }

    /** Gives up the permit, and takes none before this time unless there is no other member. */
    void standAside(long until) {
        asideUntil = until;
        if (permit != null) {
            var unused = permit.startRelease();
        }
    }

    /** Gives up the permit for good, and tells whether that is done. */
    boolean leave(long now) {
        finishAttempt(now);
        if (permit != null && release == null) {
            release = permit.startRelease();
            context.retries.whenDone(release, member::wake);
        }
        return attempt == null && (release == null || release.isDone());
    }

    private long readInterval() {
        return Math.min(READ_INTERVAL, semaphore.settings().interval());
    }

    private CompletableFuture<Occupancy> inspect() {
        return context.store
                .inspect(semaphore.name(), FEW_MEMBERS, 0)
                .thenCompose(found -> found.holders().size() < FEW_MEMBERS
                        ? CompletableFuture.completedFuture(found)
                        : context.store.inspect(semaphore.name(), Roster.BASE_SIZE, 0));
    }

    private void read(Roster roster, long now) {
        OptionalInt otherCount = roster.countOtherThan(group.count());
        if (permit != null) {
            stand(permit, roster);
        } else if (otherCount.isPresent()) {
            failed(new ConfigurationException("This client gives " + Text.quote(group.name()) + " " + group.count()
                    + " partitions, but its members have " + otherCount.getAsInt()
                    + ". Give every member the same count. To change it, stop all members first."));
        } else if (unexplained != null) {
            failed(unexplained);
        } else if (attempt == null && (now >= asideUntil || roster.members().isEmpty())) {
            attempt = new Attempt(semaphore, member.claimant, member::wake);
        }
        unexplained = null;
    }

    private void stand(HeldLease held, Roster roster) {
        int rank = roster.rankOf(held.grant.id());
        if (rank >= 0) {
            int members = roster.members().size();
            long knownBy = members == 1 ? 0 : held.since + readInterval() + member.tick;
            standing =
                    new Standing(held, Roster.quota(group.count(), members, rank), members, roster.askedAt(), knownBy);
        } else {
            readInVain = true;
            // The store may have lost its data. A renewal tells, and then ends the partitions' leases sooner than
            // theirs.
            var unused = held.startExtension(semaphore.settings().lease());
        }
        tried = true;
    }

    private void finishAttempt(long now) {
        Waiter.Outcome outcome = attempt == null ? null : attempt.poll();
        if (outcome == null) {
            return;
        }
        if (outcome instanceof Waiter.Won won) {
            // On the listener's own thread, so that the partitions have ended before the store lets go of the permit.
            won.lease().onLost(loss -> member.advance());
            permit = won.lease();
            refusal = null;
            nextRead = now;
        } else if (outcome instanceof Waiter.Busy busy) {
            failed(Errors.timeout(semaphore.name(), 0, busy.holder()));
        } else if (outcome instanceof Waiter.Failed failed) {
            if (failed.error() instanceof ConfigurationException refused) {
                unexplained = refused;
                nextRead = now;
            } else {
                failed(failed.error());
            }
        }
        attempt = null;
    }

    private void failed(RuntimeException error) {
        if (permit == null && error instanceof ConfigurationException refused) {
            refusal = refused;
        }
        member.report(error);
        tried = true;
    }

    /**
     * What the latest roster means for this member.
     *
     * @param askedAt when that roster was asked for
     * @param knownBy when the others will have seen this member, and begun to give up partitions for it
     */
    record Standing(HeldLease permit, int quota, int members, long askedAt, long knownBy) {}
}
