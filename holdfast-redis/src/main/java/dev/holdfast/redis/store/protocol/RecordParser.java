package dev.holdfast.redis.store.protocol;

import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Place;
import dev.holdfast.spi.Share;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the grants and the places that the scripts keep. What cannot be read still holds: it is just not described. */
final class RecordParser {
    private static final long NO_KEY = -2;
    private static final Pattern GRANT = Pattern.compile(
            "1 (?<token>\\d{1,18})(?:\\+(?<spare>\\d{1,9}))? (?<since>\\d{1,18}) (?<claimant>.*)", Pattern.DOTALL);
    private static final Pattern SHARED =
            Pattern.compile("(?<lapses>\\d{1,18}) (?<share>\\S+) (?<rest>.*)", Pattern.DOTALL);

    private RecordParser() {}

    /** Decodes {TTL, now, fields of the lock...}. */
    static List<Holder> holders(List<?> reply) {
        long ttl = (Long) reply.get(0);
        long now = (Long) reply.get(1);
        Optional<Duration> left = ttl < 0 ? Optional.empty() : Optional.of(Duration.ofMillis(ttl));
        List<Holder> holders = new ArrayList<>();
        boolean anyShared = false;
        for (int i = 2; i < reply.size(); i += 2) {
            String field = (String) reply.get(i);
            String value = (String) reply.get(i + 1);
            Matcher shared = field.startsWith("+") ? SHARED.matcher(value) : null;
            if (shared != null && shared.matches()) {
                anyShared = true;
                long own = Long.parseLong(shared.group("lapses")) - now;
                if (own > 0) {
                    Holder.Entry entry =
                            entry(field.substring(1), Share.parse(shared.group("share")), shared.group("rest"));
                    holders.add(new Holder(entry, Optional.of(Duration.ofMillis(own))));
                }
            } else if (reply.size() == 4) {
                holders.add(new Holder(entry(field, Share.EXCLUSIVE, value), left));
            }
        }
        return holders.isEmpty() && !anyShared && ttl != NO_KEY ? List.of(new Holder(null, left)) : holders;
    }

    /** Decodes the id, the ticket and the record of each place, and leaves out those that have lapsed. */
    static List<Place> places(List<?> reply, long now) {
        List<Place> places = new ArrayList<>();
        for (int i = 0; i < reply.size(); i += 3) {
            String id = (String) reply.get(i);
            Instant since = Instant.ofEpochMilli((Long) reply.get(i + 1) / 1000);
            Matcher place = SHARED.matcher((String) reply.get(i + 2));
            if (place.matches() && Long.parseLong(place.group("lapses")) > now) {
                Claimant.decode(place.group("rest"))
                        .ifPresent(who -> places.add(new Place(id, who, Share.parse(place.group("share")), since)));
            }
        }
        return places;
    }

    private static Holder.@Nullable Entry entry(String id, Share share, String record) {
        Matcher grant = GRANT.matcher(record);
        if (!grant.matches()) {
            return null;
        }
        String spare = grant.group("spare");
        return Claimant.decode(grant.group("claimant"))
                .map(claimant -> new Holder.Entry(
                        id,
                        claimant,
                        share,
                        Long.parseLong(grant.group("token")),
                        spare == null ? 0 : Integer.parseInt(spare),
                        Instant.ofEpochMilli(Long.parseLong(grant.group("since")))))
                .orElse(null);
    }
}
