package dev.holdfast.zookeeper.nodes;

import dev.holdfast.LockMode;
import dev.holdfast.spi.Share;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The nodes of one name at one moment, holders first. */
final class LockQueue {
    final List<QueueEntry> entries;
    /** How many at the front fit beside each other. */
    final int admitted;

    /** The leader's time. It is read only if an entry is kept. */
    final long now;

    LockQueue(Collection<QueueEntry> found) {
        this(found, 0);
    }

    LockQueue(Collection<QueueEntry> found, long now) {
        this.now = now;
        entries = found.stream()
                .sorted(Comparator.comparingLong(QueueEntry::rank))
                .toList();
        admitted = Share.NONE.admits(entries.stream().map(QueueEntry::share).toList());
    }

    /** Returns the place of the node that has this path. */
    Optional<Integer> placeOf(String path) {
        return IntStream.range(0, entries.size())
                .filter(i -> entries.get(i).path().equals(path))
                .boxed()
                .findFirst();
    }

    /** Returns the time until the first kept grant ends, but at most {@code limit}. No watch tells of that end. */
    long millisToNextLapse(long limit) {
        return entries.stream()
                .takeWhile(entry -> entry.rank() < 0)
                .filter(QueueEntry::isKept)
                .mapToLong(entry -> entry.keptUntil() - now)
                .reduce(limit, Math::min);
    }

    /** Returns for how long the grant with this id is kept, if it is. */
    Optional<Duration> keptFor(String id) {
        return entries.stream()
                .filter(entry -> entry.id().equals(id))
                .findAny()
                .flatMap(entry -> entry.remainingAt(now));
    }

    boolean hasRoomFor(Share share) {
        return share.fitsBeside(entries.stream().map(QueueEntry::share).reduce(Share.NONE, Share::plus));
    }

    /** Returns the share that sets the semaphore's size, the first of them, if this one gives it another. */
    Optional<Share> disagreementWith(Share share) {
        return entries.stream()
                .map(QueueEntry::share)
                .filter(other -> other.mode() == LockMode.PERMITS)
                .findFirst()
                .filter(share::disagreesWith);
    }

    /**
     * Returns the nodes of which one must change before this place is admitted. That is one node, except for the first
     * waiter of a semaphore, for whom any holder may make room.
     */
    List<QueueEntry> blockersOf(int place) {
        if (followsPermits(place)) {
            return entries.subList(place == admitted ? 0 : place - 1, place);
        }
        Share share = entries.get(place).share();
        int blocker = place - 1;
        while (blocker > 0 && share.fitsBeside(entries.get(blocker).share())) {
            blocker--;
        }
        return List.of(entries.get(blocker));
    }

    /** Tells whether this place waits for the one before it to be granted, and not for that one to go. */
    boolean awaitsGrantAhead(int place) {
        return followsPermits(place) && place > admitted;
    }

    private boolean followsPermits(int place) {
        return entries.subList(place - 1, place + 1).stream()
                .allMatch(t -> t.share().mode() == LockMode.PERMITS);
    }
}
