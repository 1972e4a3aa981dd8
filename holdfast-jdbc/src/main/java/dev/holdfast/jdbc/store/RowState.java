package dev.holdfast.jdbc.store;

import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Place;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The holders and the queue of one name at one moment of the database's clock, and the rules of {@link Store} on them.
 * Times are microseconds since 1970. {@link RowText} is how it is stored.
 */
final class RowState {
    static final long MILLI = 1000;

    private static final long PLACE = 1500 * MILLI;

    /** What to tell others once this state has been written. */
    final List<Message> messages = new ArrayList<>();

    /** The last token that was given or reserved. */
    long token;

    long mark;
    long markLapses;
    String markNote;
    boolean changed;
    /** Whether a crash of the server must not undo the change. A release or a place may be lost. */
    boolean mustLast;

    private final String name;
    private final long now;
    private final Map<String, RowEntry> holders = new LinkedHashMap<>();
    private final List<RowEntry> queue = new ArrayList<>();
    /** Until when the name is held by what this release cannot read, or zero. */
    private long foreignUntil;

    /** Reads a row, and leaves out what has lapsed. */
    RowState(String name, LockRow row) {
        this.name = name;
        now = row.now();
        token = row.token();
        mark = row.mark();
        markLapses = row.markLapses();
        markNote = row.markNote();
        if (row.lapses() <= now) {
            return;
        }
        RowText.Contents contents = RowText.read(row.state(), now);
        foreignUntil = contents.understood() ? 0 : row.lapses();
        contents.holders().forEach(grant -> holders.put(grant.id, grant));
        queue.addAll(contents.queue());
    }

    boolean isReadable() {
        return foreignUntil == 0;
    }

    /** {@code arrived} is when the row was first read for this request, so that a lost race does not cost it its turn. */
    Answer acquire(Request request, Message.Route route, long arrived) {
        if (foreignUntil > 0) {
            return new Answer.Refused(foreignHolder(), 0, PLACE / 2 / MILLI);
        }
        RowEntry own = holders.get(request.id());
        if (own != null) {
            keep(own, request.leaseMillis());
            return new Answer.Granted(own.number, own.spareTokens, false);
        }
        RowEntry place = queue.stream()
                .filter(one -> one.id.equals(request.id()))
                .findAny()
                .orElse(null);
        long last = queue.isEmpty() ? 0 : queue.get(queue.size() - 1).number;
        long ticket = place != null
                ? place.number
                : request.ticket() > 0
                        ? request.ticket()
                        : arrived < now ? freeTicket(arrived) : Math.max(now, last + 1);
        long blockedUntil = holders.containsKey(request.beside()) ? 0 : blockedUntil(request, ticket);
        changed |= queue.remove(place);
        if (blockedUntil == 0) {
            RowEntry grant = new RowEntry(request, route, Math.max(token + 1, now), now);
            grant.spareTokens = request.spareTokens();
            token = grant.number + grant.spareTokens;
            holders.put(grant.id, grant);
            keep(grant, request.leaseMillis());
            return new Answer.Granted(grant.number, grant.spareTokens, !queue.isEmpty());
        }
        if (request.queue()) {
            RowEntry renewed = new RowEntry(request, route, ticket, place == null ? now : place.since);
            renewed.lapses = now + PLACE;
            queue.add(renewed);
            queue.sort(Comparator.comparingLong(entry -> entry.number));
            changed = true;
        } else if (place != null) {
            wake(0);
        }
        Holder holder =
                holders.values().stream().findFirst().map(this::describe).orElse(null);
        return new Answer.Refused(
                holder, request.queue() ? ticket : 0, Math.min(blockedUntil - now + MILLI, PLACE / 2) / MILLI);
    }

    boolean renew(Renewal renewal) {
        RowEntry grant = grant(renewal.id());
        Renewal.Successor next = renewal.successor();
        if (grant != null) {
            keep(grant, renewal.leaseMillis());
        }
        if (grant != null && next != null) {
            grant.claimant = next.claimant().encode();
            grant.number = next.token();
            grant.spareTokens = 0;
            grant.since = now - next.heldMillis() * MILLI;
        }
        return grant != null;
    }

    boolean releaseAfter(Renewal last) {
        RowEntry grant = grant(last.id());
        if (grant != null) {
            grant.lapses = now;
        }
        return renew(last);
    }

    boolean release(String id) {
        if (foreignUntil > 0) {
            return false;
        }
        int toldAlready = fitting();
        boolean held = holders.remove(id) != null;
        if (held || queue.removeIf(place -> place.id.equals(id))) {
            changed = true;
            wake(held ? toldAlready : 0);
        }
        return held;
    }

    boolean revoke(String id, String reason) {
        recall(id, 0, reason);
        return release(id);
    }

    boolean recall(String id, long leaseToken, String reason) {
        RowEntry grant = grant(id);
        if (grant != null) {
            messages.add(Message.revoked(grant.route, name, id, leaseToken, reason));
        }
        return grant != null;
    }

    Optional<Mark> mark() {
        return markLapses > now
                ? Optional.of(new Mark(mark, markNote, Math.max(1, (markLapses - now) / MILLI)))
                : Optional.empty();
    }

    boolean setMark(String id, Mark next, boolean onlyRaise) {
        if (grant(id) == null) {
            return false;
        }
        if (!onlyRaise || markLapses <= now || mark <= next.value()) {
            mark = next.value();
            markNote = next.note();
        }
        markLapses = next.keepMillis() == 0 ? 0 : now + next.keepMillis() * MILLI;
        changed = true;
        mustLast = true;
        return true;
    }

    Occupancy inspect(int mostHolders, int mostPlaces) {
        if (foreignUntil > 0) {
            return new Occupancy(List.of(foreignHolder()), List.of());
        }
        return new Occupancy(
                holders.values().stream().limit(mostHolders).map(this::describe).toList(),
                queue.stream()
                        .limit(mostPlaces)
                        .flatMap(place -> Claimant.decode(place.claimant).stream()
                                .map(who -> new Place(place.id, who, place.share, instantOf(place.since))))
                        .toList());
    }

    /** Returns when nothing is left unless it is renewed. For a free name that is now. */
    long lapses() {
        return Stream.concat(holders.values().stream(), queue.stream())
                .mapToLong(entry -> entry.lapses)
                .reduce(now, Math::max);
    }

    /** Returns the {@linkplain Sql#numberOf number} of the grant that is all there is, or zero. */
    long sole() {
        return holders.size() == 1 && queue.isEmpty()
                ? Sql.numberOf(holders.keySet().iterator().next())
                : 0;
    }

    String text() {
        return RowText.write(holders.values(), queue);
    }

    private long freeTicket(long least) {
        long ticket = least;
        for (RowEntry place : queue) {
            if (place.number == ticket) {
                ticket++;
            }
        }
        return ticket;
    }

    private @Nullable RowEntry grant(String id) {
        return foreignUntil > 0 ? null : holders.get(id);
    }

    private void keep(RowEntry grant, long millis) {
        grant.lapses = Math.max(grant.lapses, now + millis * MILLI);
        changed = true;
        mustLast = true;
    }

    /** Returns when what keeps a request out may lapse, or zero if nothing does. */
    private long blockedUntil(Request request, long ticket) {
        Share wanted = request.share();
        Share taken = Share.NONE;
        long firstToLapse = Long.MAX_VALUE;
        Stream<RowEntry> ahead =
                queue.stream().takeWhile(place -> place.number <= ticket && !place.id.equals(request.id()));
        for (RowEntry other : Stream.concat(holders.values().stream(), ahead).toList()) {
            if (wanted.disagreesWith(other.share)) {
                throw wanted.wrongSize(other.share.size());
            }
            taken = taken.plus(other.share);
            firstToLapse = Math.min(firstToLapse, other.lapses);
            if (!wanted.fitsBeside(taken)) {
                return firstToLapse;
            }
        }
        return 0;
    }

    private int fitting() {
        Share taken = holders.values().stream().map(grant -> grant.share).reduce(Share.NONE, Share::plus);
        return taken.admits(queue.stream().map(place -> place.share).toList());
    }

    /** Tells the waiters that fit, apart from so many at the front. */
    private void wake(int toldAlready) {
        queue.stream()
                .limit(fitting())
                .skip(toldAlready)
                .forEach(place -> messages.add(Message.wake(place.route, name, place.id)));
    }

    private Holder describe(RowEntry grant) {
        Holder.Entry entry = Claimant.decode(grant.claimant)
                .map(who -> new Holder.Entry(
                        grant.id, who, grant.share, grant.number, grant.spareTokens, instantOf(grant.since)))
                .orElse(null);
        return new Holder(entry, Optional.of(Duration.of(grant.lapses - now, ChronoUnit.MICROS)));
    }

    private Holder foreignHolder() {
        return new Holder(null, Optional.of(Duration.of(foreignUntil - now, ChronoUnit.MICROS)));
    }

    private static Instant instantOf(long micros) {
        return Instant.ofEpochMilli(micros / MILLI);
    }
}
