package dev.holdfast.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.LockMode;
import dev.holdfast.spi.Share;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** The nodes of one name at one moment, holders first. */
final class Line {
    final List<Ticket> tickets;
    /** How many at the front fit beside each other. */
    final int admitted;

    Line(Collection<Ticket> found) {
        tickets = found.stream().sorted(Comparator.comparingLong(Ticket::rank)).toList();
        int count = 0;
        Share taken = null;
        for (Ticket ticket : tickets) {
            if (taken != null && !ticket.share().fitsBeside(taken)) {
                break;
            }
            taken = taken == null ? ticket.share() : taken.plus(ticket.share());
            count++;
        }
        admitted = count;
    }

    static CompletableFuture<Line> read(Calls calls, String directory) {
        return calls.children(directory)
                .thenCompose(children ->
                        Calls.all(children, child -> ranked(calls, Ticket.at(directory + "/" + child))))
                // A node that has gone since the listing may have left a reader in front, which the listing lacks.
                .thenCompose(found -> found.stream().anyMatch(Optional::isEmpty)
                        ? read(calls, directory)
                        : completedFuture(new Line(
                                found.stream().flatMap(Optional::stream).toList())));
    }

    /** Returns the place of the node that has this path. */
    Optional<Integer> placeOf(String path) {
        return IntStream.range(0, tickets.size())
                .filter(i -> tickets.get(i).path().equals(path))
                .boxed()
                .findFirst();
    }

    boolean hasRoomFor(Share share) {
        return tickets.stream()
                .map(Ticket::share)
                .reduce(Share::plus)
                .map(share::fitsBeside)
                .orElse(true);
    }

    /** Returns the share that sets the semaphore's size, the first of them, if this one gives it another. */
    Optional<Share> disagreementWith(Share share) {
        return tickets.stream()
                .map(Ticket::share)
                .filter(other -> other.mode() == LockMode.PERMITS)
                .findFirst()
                .filter(share::disagreesWith);
    }

    /**
     * Returns the nodes of which one must change before this place is admitted. That is one node, except for the first
     * waiter of a semaphore, for whom any holder may make room.
     */
    List<Ticket> blockersOf(int place) {
        if (followsPermits(place)) {
            return tickets.subList(place == admitted ? 0 : place - 1, place);
        }
        Share share = tickets.get(place).share();
        int blocker = place - 1;
        while (blocker > 0 && share.fitsBeside(tickets.get(blocker).share())) {
            blocker--;
        }
        return List.of(tickets.get(blocker));
    }

    /** Tells whether this place waits for the one before it to be granted, and not for that one to go. */
    boolean awaitsGrantAhead(int place) {
        return followsPermits(place) && place > admitted;
    }

    private boolean followsPermits(int place) {
        return tickets.subList(place - 1, place + 1).stream()
                .allMatch(t -> t.share().mode() == LockMode.PERMITS);
    }

    private static CompletableFuture<Optional<Ticket>> ranked(Calls calls, Ticket ticket) {
        return ticket.isUnranked()
                ? calls.read(ticket.path()).thenApply(node -> node.map(found -> ticket.rankedBy(found.stat())))
                : completedFuture(Optional.of(ticket));
    }
}
