package dev.holdfast.zookeeper.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Place;
import dev.holdfast.spi.Renewal;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.NodePaths;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The data of a request's node: {@code 1 <state> <token> <spare tokens> <since> <claimant>}. */
final class RequestData {
    /** A token is the zxid of its grant, followed by this many bits for hand-offs inside the client. */
    private static final int SPARE_BITS = 10;

    static final int MAX_SPARE_TOKENS = (1 << SPARE_BITS) - 1;

    private static final String WAITING = "waiting";
    private static final String HELD = "held";
    /** Stands for the token or the time of the write that stored it. */
    private static final String OF_WRITE = "-";

    private static final Pattern SYNTAX = Pattern.compile(
            NodePaths.FORMAT
                    + " (?<state>waiting|held) (?<token>-|\\d{1,19}) (?<spare>\\d{1,4}) (?<since>-|\\d{1,18}) (?<who>.*)",
            Pattern.DOTALL);

    private RequestData() {}

    static long token(long zxid) {
        if (Long.numberOfLeadingZeros(zxid) <= SPARE_BITS) {
            throw new ConfigurationException(
                    "this ensemble has had over two million leaders, and its zxids no longer fit in a token.");
        }
        return zxid << SPARE_BITS;
    }

    static byte[] waiting(Claimant claimant) {
        return write(WAITING, OF_WRITE, 0, OF_WRITE, claimant);
    }

    static byte[] held(Claimant claimant, int spareTokens) {
        return write(HELD, OF_WRITE, spareTokens, OF_WRITE, claimant);
    }

    static byte[] handedOn(Renewal.Successor next) {
        return write(HELD, next.token(), 0, System.currentTimeMillis() - next.heldMillis(), next.claimant());
    }

    /** Returns the data for another node that stands for the same grant. */
    static byte[] copyOf(Holder.Entry grant) {
        return write(HELD, grant.token(), grant.spareTokens(), grant.since().toEpochMilli(), grant.claimant());
    }

    /** Reads a node as a holder. What this version cannot read holds the name, for all that it knows. */
    static Optional<Holder> holder(QueueEntry entry, AsyncClient.Node node, long now) {
        Matcher parts = SYNTAX.matcher(node.text());
        Claimant claimant = claimant(entry, parts).orElse(null);
        if (claimant == null) {
            return Optional.of(new Holder(null, Optional.empty()));
        }
        if (!parts.group("state").equals(HELD)) {
            return Optional.empty();
        }
        Holder.Entry holder = new Holder.Entry(
                entry.id(),
                claimant,
                entry.share(),
                number(parts.group("token"), token(node.stat().getMzxid())),
                Integer.parseInt(parts.group("spare")),
                Instant.ofEpochMilli(number(parts.group("since"), node.stat().getMtime())));
        return Optional.of(new Holder(holder, entry.remainingAt(now)));
    }

    static Optional<Place> place(QueueEntry entry, AsyncClient.Node node) {
        Matcher parts = SYNTAX.matcher(node.text());
        Instant since = Instant.ofEpochMilli(node.stat().getCtime());
        return claimant(entry, parts)
                .filter(claimant -> parts.group("state").equals(WAITING))
                .map(claimant -> new Place(entry.id(), claimant, entry.share(), since));
    }

    private static Optional<Claimant> claimant(QueueEntry entry, Matcher parts) {
        return !entry.id().isEmpty() && parts.matches() ? Claimant.decode(parts.group("who")) : Optional.empty();
    }

    private static long number(String field, long ofWrite) {
        return field.equals(OF_WRITE) ? ofWrite : Long.parseUnsignedLong(field);
    }

    private static byte[] write(String state, Object token, int spareTokens, Object since, Claimant claimant) {
        return (NodePaths.FORMAT + " " + state + " " + token + " " + spareTokens + " " + since + " "
                        + claimant.encode())
                .getBytes(UTF_8);
    }
}
