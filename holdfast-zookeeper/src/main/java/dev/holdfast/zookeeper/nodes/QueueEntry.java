package dev.holdfast.zookeeper.nodes;

import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.zookeeper.client.NodePaths;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.zookeeper.data.Stat;

/**
 * A request's node, as its name describes it: {@code <share>,<request id>,<sequence number>}.
 *
 * @param id empty if Holdfast did not make the node, which then has the name to itself
 * @param rank lower is further ahead
 * @param keptUntil when a grant that has outlived its holder ends, by the leader's clock; zero for any other node
 */
public record QueueEntry(String path, Share share, String id, long rank, long keptUntil) {
    /** Stands for the sequence number of a reader that joins its client's writer, ahead of all who wait. */
    static final String FRONT = "front";

    /** ZooKeeper's counter sticks here, or goes negative, and so stops telling who came first. */
    private static final long EXHAUSTED = Integer.MAX_VALUE;

    private static final Pattern SYNTAX = Pattern.compile("([^,]+),([^,]+),(" + FRONT + "|-?\\d{1,10})");

    private static final String UNTIL = "_until_";
    private static final Pattern KEPT = Pattern.compile("(.+)" + UNTIL + "(\\d{1,18})");

    /** Returns the path that ZooKeeper completes with a sequence number. */
    static String prefix(String directory, Request request) {
        return directory + "/" + NodePaths.join(request.share(), request.id()) + ",";
    }

    public static QueueEntry at(String path) {
        Matcher parts = SYNTAX.matcher(NodePaths.leaf(path));
        if (!parts.matches()) {
            return new QueueEntry(path, Share.EXCLUSIVE, "", -2, 0);
        }
        boolean front = parts.group(3).equals(FRONT);
        long sequence = front ? 0 : Long.parseLong(parts.group(3));
        long rank = front ? -1 : sequence < 0 ? EXHAUSTED : sequence;
        Share share = Share.parse(NodePaths.decode(parts.group(1)));
        String id = NodePaths.decode(parts.group(2));
        Matcher kept = front ? KEPT.matcher(id) : null;
        return kept != null && kept.matches()
                ? new QueueEntry(path, share, kept.group(1), rank, Long.parseLong(kept.group(2)))
                : new QueueEntry(path, share, id, rank, 0);
    }

    /** Returns the path of the node that takes this one's place, to keep its share taken until that time. */
    String keptPath(long until) {
        return NodePaths.parent(path) + "/" + NodePaths.join(share, id + UNTIL + until, FRONT);
    }

    boolean isKept() {
        return keptUntil > 0;
    }

    /** Returns how long it has left at this time of the leader's clock, unless it lasts as long as a session. */
    Optional<Duration> remainingAt(long now) {
        return isKept() ? Optional.of(Duration.ofMillis(keptUntil - now)) : Optional.empty();
    }

    public boolean isUnranked() {
        return rank == EXHAUSTED;
    }

    /** Ranks a node that has no usable sequence number: behind all that have one, by the zxid of its creation. */
    QueueEntry rankedBy(Stat stat) {
        return new QueueEntry(path, share, id, EXHAUSTED + stat.getCzxid(), 0);
    }
}
