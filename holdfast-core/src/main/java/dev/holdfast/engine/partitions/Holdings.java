package dev.holdfast.engine.partitions;

import static java.util.stream.Collectors.toCollection;

import dev.holdfast.Lease;
import dev.holdfast.Partitions;
import dev.holdfast.engine.partitions.Membership.Standing;
import dev.holdfast.util.Scheduler;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The partitions of one member, and how it comes to have its quota: it gives up those that are too many, and searches
 * for free ones while it has too few. At its quota it asks the store nothing. Its member's monitor guards all changes.
 */
final class Holdings {
    private static final int TRIES_AT_ONCE = 32;

    /** The pause between searches keeps a whole group that searches to about 5,000 looks a second, within limits. */
    private static final long PAUSE_FOR_EACH_LOOK = Scheduler.MILLI / 5;

    private static final long MAX_PAUSE = 3000 * Scheduler.MILLI;
    private static final long PAUSE_AFTER_REJECTION = 1000 * Scheduler.MILLI;
    /** A listener that has thrown for this long, and accepted nothing, is taken to be broken. */
    private static final long REJECTION_LIMIT = 5000 * Scheduler.MILLI;

    private final PartitionMember member;
    private final PartitionsView group;
    private final Partitions.Listener listener;
    /** A partition stays here until its withdrawal has returned, and so is not assigned again before that. */
    private final Map<Integer, Ownership> all = new ConcurrentHashMap<>();
    /** The partitions that were lost since the last search began, which the next looks at first. */
    private final BitSet lost = new BitSet();

    private @Nullable Search search;
    private long nextSearch;
    private int lastQuota;
    private long firstRejection = Scheduler.NEVER;
    /** The first rejection since the member last worked on its whole quota. */
    private long shortSince = Scheduler.NEVER;

    private long lastRejection;
    private int lastRejected;

    Holdings(PartitionMember member, PartitionsView group, Partitions.Listener listener) {
        this.member = member;
        this.group = group;
        this.listener = listener;
    }

    Set<Integer> owned() {
        return Collections.unmodifiableSortedSet(all.values().stream()
                .filter(one -> one.lease().isPresent())
                .map(one -> one.partition)
                .collect(toCollection(TreeSet<Integer>::new)));
    }

    Optional<Lease> lease(int partition) {
        return Optional.ofNullable(all.get(partition)).flatMap(Ownership::lease);
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    boolean isInListener() {
        return all.values().stream().anyMatch(Ownership::isInListener);
    }

    /** Lets each partition take its next step, and forgets those that have ended. */
    void advance(long now) {
        boolean rejected = false;
        boolean accepted = false;
        for (Ownership one : List.copyOf(all.values())) {
            accepted |= one.isAccepted();
            if (one.advance()) {
                if (one.isRejected()) {
                    rejected = true;
                    lastRejected = one.partition;
                }
                lost.set(one.partition, one.wasLost());
                all.remove(one.partition);
            }
        }
        if (rejected) {
            nextSearch = Math.max(nextSearch, now + PAUSE_AFTER_REJECTION);
            shortSince = Math.min(shortSince, now);
            lastRejection = now;
        }
        if (accepted) {
            startAfresh();
        } else if (rejected) {
            firstRejection = Math.min(firstRejection, now);
            search = null;
        }
    }

    /** Moves towards the quota. False asks for a newer roster, so that it takes no more than it can keep. */
    boolean adjustTo(Standing standing, long now) {
        if (standing.quota() > lastQuota) {
            nextSearch = Math.min(nextSearch, standing.askedAt());
        }
        lastQuota = standing.quota();
        nextSearch = Math.max(nextSearch, standing.knownBy());
        List<Ownership> kept = all.values().stream().filter(Ownership::isKept).toList();
        long tries = kept.stream().filter(Ownership::isBeingTaken).count();
        int wanted = standing.quota() - kept.size();
        watchShortfall(kept, standing.quota());
        if (wanted < 0) {
            // Those on which no work has begun cost nothing to give up.
            kept.stream()
                    .sorted(Comparator.comparing(one -> !one.isBeingTaken()))
                    .limit(-wanted)
                    .toList()
                    .forEach(Ownership::giveUp);
        } else if (wanted > 0 && search == null && now >= nextSearch) {
            if (standing.askedAt() < nextSearch) {
                return false;
            }
            search = new Search(
                    member, group, othersInOrder(new Random(standing.permit().token() + now)));
            lost.clear();
        }
        Search running = search;
        if (running != null) {
            tries += take(running, standing, Math.min(wanted, TRIES_AT_ONCE - tries));
            if (tries == 0 && (wanted <= 0 || running.isOver())) {
                long pause = PAUSE_FOR_EACH_LOOK * group.count() * standing.members();
                nextSearch = Math.max(nextSearch, now + Math.max(member.tick, Math.min(pause, MAX_PAUSE)));
                search = null;
            }
        }
        return search == null || now - standing.askedAt() < member.tick;
    }

    void stopSearching() {
        search = null;
        lastQuota = 0;
        shortSince = Scheduler.NEVER;
    }

    void giveUpAll() {
        all.values().forEach(Ownership::giveUp);
    }

    /** Tells whether the listener has done nothing but throw for a while, and has no partition now. */
    boolean acceptsNothing() {
        return all.isEmpty() && lastRejection - firstRejection >= REJECTION_LIMIT;
    }

    /** Forgets that the listener has thrown. */
    void startAfresh() {
        firstRejection = Scheduler.NEVER;
    }

    /**
     * A listener that accepts only some partitions is reported, and no more. To stand aside would move the good ones too,
     * and a partition that every listener rejects would then have each member do so in turn, without end.
     */
    private void watchShortfall(List<Ownership> kept, int quota) {
        if (shortSince == Scheduler.NEVER) {
            return;
        }
        long working = kept.stream().filter(Ownership::isAccepted).count();
        if (working >= quota) {
            shortSince = Scheduler.NEVER;
        } else if (lastRejection - shortSince >= REJECTION_LIMIT) {
            member.reportUnworked(working, quota, lastRejected);
            shortSince = Scheduler.NEVER;
        }
    }

    /** Tries for up to this many partitions that the search has found, and returns for how many. */
    private int take(Search running, Standing standing, long most) {
        int tries = 0;
        while (tries < most) {
            Integer partition = running.next();
            if (partition == null) {
                break;
            }
            if (!all.containsKey(partition)) {
                Ownership one = new Ownership(member, partition, group.lockOf(partition), standing.permit(), listener);
                all.put(partition, one);
                var unused = one.advance();
                tries++;
            }
        }
        return tries;
    }

    /** In an order of its own, so that members which search at once seldom try for the same partition. */
    private List<Integer> othersInOrder(Random random) {
        List<Integer> others = IntStream.range(0, group.count())
                .filter(partition -> !all.containsKey(partition))
                .boxed()
                .collect(toCollection(ArrayList::new));
        Collections.shuffle(others, random);
        others.sort(Comparator.comparing(partition -> !lost.get(partition)));
        return others;
    }
}
