package dev.holdfast.engine.partitions;

import dev.holdfast.LockMode;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Share;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;

/**
 * The members of a group as the store showed them, oldest first. It is all that members must agree on: each works out
 * its own quota from it, and the quotas add up to the number of partitions.
 *
 * @param askedAt when the store was asked
 */
record Roster(List<Holder.Entry> members, long askedAt) {
    /** The size of the members' semaphore is this plus the count, so the store itself refuses another count. */
    static final int BASE_SIZE = 100_000;

    static Roster of(List<Holder> holders, long askedAt) {
        return new Roster(
                holders.stream()
                        .map(Holder::entry)
                        .filter(Objects::nonNull)
                        .filter(entry -> entry.share().mode() == LockMode.PERMITS)
                        .distinct()
                        .sorted(Comparator.comparingLong(Holder.Entry::token).thenComparing(Holder.Entry::id))
                        .toList(),
                askedAt);
    }

    static Share permit(int count) {
        return new Share(LockMode.PERMITS, 1, BASE_SIZE + count);
    }

    /**
     * Returns how many partitions the member of this rank should own. The remainder goes to the oldest, who therefore
     * always own the most. So a join raises nobody's quota and a leave lowers nobody's, and no partition moves in vain.
     */
    static int quota(int count, int members, int rank) {
        return count / members + (rank < count % members ? 1 : 0);
    }

    /** Returns how many members are older than the one with this grant, or -1 if it is not listed. */
    int rankOf(String grantId) {
        return members.stream().map(Holder.Entry::id).toList().indexOf(grantId);
    }

    /** Returns the number of partitions that the members go by, if it is not this one. */
    OptionalInt countOtherThan(int count) {
        return members.stream()
                .mapToInt(member -> member.share().size() - BASE_SIZE)
                .filter(theirs -> theirs != count && theirs >= 1 && theirs <= PartitionsView.MAX_COUNT)
                .findFirst();
    }
}
