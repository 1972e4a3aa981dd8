package dev.holdfast.redis;

import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text that a grant is stored as: {@code 1 <token> <since> <client>|<host>|<pid>|<thread>|<owner id>}, where 1 is
 * the version of the format. Within a field, {@code %}, {@code |} and control characters are written as {@code %XX}.
 */
final class Records {
    private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");
    private static final int MAX_THREAD_NAME = 200;

    private Records() {}

    static String encode(Claimant claimant) {
        Claimant.Origin origin = claimant.origin();
        String thread = claimant.thread();
        String ownerId = claimant.ownerId();
        return escape(origin.clientName()) + "|" + escape(origin.host()) + "|" + origin.pid() + "|"
                + escape(thread.length() > MAX_THREAD_NAME ? thread.substring(0, MAX_THREAD_NAME) : thread) + "|"
                + (ownerId == null ? "" : escape(ownerId));
    }

    /** Decodes the script's {TTL, grant id, record}, of which the last two, or all, may be missing. */
    static @Nullable Holder holder(List<?> occupant) {
        if (occupant.isEmpty()) {
            return null;
        }
        long ttl = (Long) occupant.get(0);
        return new Holder(
                occupant.size() < 3 ? null : entry((String) occupant.get(1), (String) occupant.get(2)),
                ttl < 0 ? Optional.empty() : Optional.of(Duration.ofMillis(ttl)));
    }

    /** What cannot be read, a later version included, still holds the lock: it is just not described. */
    private static Holder.@Nullable Entry entry(String id, String record) {
        String[] head = record.split(" ", 4);
        String[] fields = head[head.length - 1].split("\\|", -1);
        if (head.length < 4 || !head[0].equals("1") || fields.length < 5) {
            return null;
        }
        try {
            Claimant.Origin origin =
                    new Claimant.Origin(unescape(fields[0]), unescape(fields[1]), Long.parseLong(fields[2]));
            Claimant claimant =
                    new Claimant(origin, unescape(fields[3]), fields[4].isEmpty() ? null : unescape(fields[4]));
            return new Holder.Entry(
                    id, claimant, Long.parseLong(head[1]), Instant.ofEpochMilli(Long.parseLong(head[2])));
        } catch (NumberFormatException notOurs) {
            return null;
        }
    }

    private static String escape(String text) {
        int plain = 0;
        while (plain < text.length() && !needsEscape(text.charAt(plain))) {
            plain++;
        }
        if (plain == text.length()) {
            return text;
        }
        StringBuilder out = new StringBuilder().append(text, 0, plain);
        for (int i = plain; i < text.length(); i++) {
            char c = text.charAt(i);
            if (needsEscape(c)) {
                out.append('%').append(Character.forDigit(c >> 4, 16)).append(Character.forDigit(c & 15, 16));
            } else {
                out.append(c);
            }
        }
        return out.toString();
    }

    private static boolean needsEscape(char c) {
        return c == '%' || c == '|' || Character.isISOControl(c);
    }

    private static String unescape(String text) {
        return text.indexOf('%') < 0
                ? text
                : ESCAPE.matcher(text)
                        .replaceAll(hex ->
                                Matcher.quoteReplacement(Character.toString(Integer.parseInt(hex.group(1), 16))));
    }
}
