package dev.holdfast.jdbc.store;

import dev.holdfast.spi.Share;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How the holders and the queue of a name are stored: the version of the format, and then a line for each.
 *
 * <pre>
 * 1
 * held TOKEN LAPSES ID SHARE ROUTE SINCE SPARE CLAIMANT
 * waiting TICKET LAPSES ID SHARE ROUTE SINCE 0 CLAIMANT
 * </pre>
 */
final class RowText {
    private static final String VERSION = "1\n";
    private static final Pattern LINE = Pattern.compile(
            "(held|waiting) (\\d{1,18}) (\\d{1,18}) (\\S+) (\\S+) (\\S+) (\\d{1,18}) (\\d{1,9}) (.*)", Pattern.DOTALL);

    private RowText() {}

    /** Reads a text, and leaves out what has lapsed by {@code now}. */
    static Contents read(String text, long now) {
        List<RowEntry> holders = new ArrayList<>();
        List<RowEntry> queue = new ArrayList<>();
        boolean understood = text.startsWith(VERSION);
        for (Matcher line : text.lines().skip(1).map(LINE::matcher).toList()) {
            if (!line.matches()) {
                understood = false;
            } else if (Long.parseLong(line.group(3)) > now) {
                (line.group(1).equals("held") ? holders : queue).add(entryOf(line));
            }
        }
        return new Contents(holders, queue, understood);
    }

    static String write(Collection<RowEntry> holders, List<RowEntry> queue) {
        StringBuilder text = new StringBuilder(VERSION);
        holders.forEach(grant -> text.append(lineOf("held", grant)));
        queue.forEach(place -> text.append(lineOf("waiting", place)));
        return text.toString();
    }

    private static RowEntry entryOf(Matcher line) {
        RowEntry entry = new RowEntry(
                line.group(4), Share.parse(line.group(5)), Message.Route.parse(line.group(6)), line.group(9));
        entry.number = Long.parseLong(line.group(2));
        entry.lapses = Long.parseLong(line.group(3));
        entry.since = Long.parseLong(line.group(7));
        entry.spareTokens = Integer.parseInt(line.group(8));
        return entry;
    }

    private static String lineOf(String kind, RowEntry entry) {
        return kind + " " + entry.number + " " + entry.lapses + " " + entry.id + " " + entry.share + " " + entry.route
                + " " + entry.since + " " + entry.spareTokens + " " + entry.claimant + "\n";
    }

    /** What a text holds. It is not {@code understood} if it has a version or a line that this release does not know. */
    record Contents(List<RowEntry> holders, List<RowEntry> queue, boolean understood) {}
}
