package dev.holdfast.engine.deadlock;

import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Place;
import dev.holdfast.spi.Share;
import dev.holdfast.util.Fields;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a client makes known of its long waits. Its text is lines of {@link Fields}: first the version, {@code posted}
 * and {@code yields}; then for each wait its number, name, request id, claimant, share and start, and the name, lease id
 * and share of each lock that its thread holds.
 *
 * @param posted how many of the client's notices the store had confirmed when this one was written
 * @param yields whether the client ends a wait of its own to break a deadlock
 */
public record WaitNotice(String clientId, long posted, boolean yields, List<Wait> waits) {
    private static final String VERSION = "1";
    private static final int MAX_LENGTH = 100_000;
    private static final int WAIT_FIELDS = 6;

    /** Reads the notices of a store, and leaves out those of a later version. */
    public static List<WaitNotice> decodeAll(Map<String, String> texts) {
        return texts.entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .flatMap(text -> decode(text.getKey(), text.getValue()).stream())
                .toList();
    }

    /** Returns the text, without the waits that would make it too long. */
    String encode() {
        StringBuilder text =
                new StringBuilder(Fields.join(List.of(VERSION, Long.toString(posted), yields ? "1" : "0")));
        for (Wait wait : waits) {
            String line = Fields.join(wait.fields());
            if (text.length() + line.length() < MAX_LENGTH) {
                text.append('\n').append(line);
            }
        }
        return text.toString();
    }

    private static Optional<WaitNotice> decode(String clientId, String text) {
        List<List<String>> lines = text.lines().map(Fields::split).toList();
        try {
            List<String> head = lines.get(0);
            if (!head.get(0).equals(VERSION)) {
                return Optional.empty();
            }
            List<Wait> waits = lines.stream().skip(1).map(Wait::of).toList();
            return Optional.of(new WaitNotice(
                    clientId, Long.parseLong(head.get(1)), head.get(2).equals("1"), waits));
        } catch (IllegalArgumentException | IndexOutOfBoundsException notOurs) {
            return Optional.empty();
        }
    }

    /** One call that waits. Its number is unique in its client. */
    public record Wait(long number, String name, Place place, List<Held> holds) {

        private static Wait of(List<String> fields) {
            List<Held> holds = new ArrayList<>();
            for (int i = WAIT_FIELDS; i < fields.size(); i += 3) {
                holds.add(new Held(fields.get(i), fields.get(i + 1), Share.parse(fields.get(i + 2))));
            }
            Place place = new Place(
                    fields.get(2),
                    Claimant.decode(fields.get(3)).orElseThrow(IllegalArgumentException::new),
                    Share.parse(fields.get(4)),
                    Instant.ofEpochMilli(Long.parseLong(fields.get(5))));
            return new Wait(Long.parseLong(fields.get(0)), fields.get(1), place, holds);
        }

        private List<String> fields() {
            List<String> fields = new ArrayList<>(List.of(
                    Long.toString(number),
                    name,
                    place.id(),
                    place.claimant().encode(),
                    place.share().toString(),
                    Long.toString(place.since().toEpochMilli())));
            holds.forEach(held -> fields.addAll(List.of(held.name, held.leaseId, held.share.toString())));
            return fields;
        }
    }

    /** A lease that a waiting thread cannot release until its wait has ended. */
    public record Held(String name, String leaseId, Share share) {}
}
