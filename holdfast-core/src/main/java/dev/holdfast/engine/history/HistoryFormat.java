package dev.holdfast.engine.history;

import dev.holdfast.Hold;
import dev.holdfast.LeaseLoss;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Share;
import dev.holdfast.util.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The text of the history, as docs/stored-format.md gives it: batches, each a header line and a line for each record.
 * A record's times count from its header's, so that it can be written before the store's clock is known.
 */
final class HistoryFormat {
    private static final int MAX_THREAD_NAME = 200;

    private HistoryFormat() {}

    /**
     * The first line of a batch, which is also a sign of life.
     *
     * @param writer tells a client from the others, and with the serial a batch from its repeat
     * @param dropped how many records the client has dropped since its last batch
     */
    record Header(String writer, long serial, long time, HistorySettings settings, long dropped) {
        String line() {
            return "#1|" + writer + "|" + serial + "|" + time + "|" + settings.keepMillis() + "|" + settings.maxBytes()
                    + "|" + dropped + "\n";
        }
    }

    /**
     * One record as it is read.
     *
     * @param replaces whether an earlier record of the same lease exists
     * @param leaseMicros for a lease that is held, how long it would outlive its holder
     */
    record Line(HoldRecord hold, boolean replaces, long leaseMicros) {}

    /**
     * The removal of a grant whose holder may never report it, as told by the client that removed it.
     *
     * @param spareTokens how many tokens after {@code token} the grant may have been handed on with
     */
    record Removal(String name, long token, int spareTokens, long time, String reason) {}

    record Batch(Header header, List<Line> lines, List<Removal> removals) {}

    /** Names the client of the records that follow. */
    static void writeOrigin(StringBuilder out, Claimant.Origin origin) {
        out.append("c|")
                .append(Fields.join(List.of(origin.clientName(), origin.host(), Long.toString(origin.pid()))))
                .append('\n');
    }

    static void write(StringBuilder out, HoldRecord hold, long batchTime, boolean replaces, long leaseMicros) {
        String thread = hold.thread();
        out.append(letter(hold.state()))
                .append(replaces ? "+|" : "|")
                .append(Fields.escape(hold.name()))
                .append('|')
                .append(hold.share())
                .append('|')
                .append(hold.tokenOrZero())
                .append('|')
                .append(hold.start() - batchTime)
                .append('|')
                .append(hold.waitedMicros())
                .append('|')
                .append(hold.end() - hold.start())
                .append('|')
                .append(Fields.escape(thread.substring(0, Math.min(thread.length(), MAX_THREAD_NAME))))
                .append('|');
        if (hold.state() == Hold.State.HELD) {
            out.append(leaseMicros);
        } else if (hold.state() == Hold.State.LOST) {
            out.append(hold.reason());
        } else if (hold.kept() > 0) {
            out.append(hold.kept());
        } else {
            out.append(Fields.escape(hold.detail()));
        }
        out.append('\n');
    }

    static String removalLine(Removal removal, long batchTime) {
        return Fields.join(List.of("x", removal.name(), Long.toString(removal.token()), removal.reason())) + "|"
                + removal.spareTokens() + "|" + (removal.time() - batchTime) + "\n";
    }

    /** Reads the batches of a page, in their order, with the records of some names. It skips what it cannot read. */
    static List<Batch> read(String text, Predicate<String> names) {
        List<Batch> batches = new ArrayList<>();
        Batch batch = null;
        Claimant.Origin origin = null;
        for (String line : text.split("\n", -1)) {
            try {
                if (line.startsWith("#")) {
                    batch = null;
                    origin = null;
                    if (line.startsWith("#1|")) {
                        batch = new Batch(header(Fields.split(line)), new ArrayList<>(), new ArrayList<>());
                        batches.add(batch);
                    }
                } else if (line.startsWith("c|")) {
                    List<String> fields = Fields.split(line);
                    origin = new Claimant.Origin(fields.get(1), fields.get(2), Long.parseLong(fields.get(3)));
                } else if (batch != null && !line.isEmpty() && names.test(nameIn(line))) {
                    add(Fields.split(line), batch, origin);
                }
            } catch (IndexOutOfBoundsException | IllegalArgumentException unreadable) {
                // A later release's, or damaged by hand. The other lines are still true.
            }
        }
        return batches;
    }

    private static Header header(List<String> fields) {
        return new Header(
                fields.get(1),
                Long.parseLong(fields.get(2)),
                Long.parseLong(fields.get(3)),
                new HistorySettings(Long.parseLong(fields.get(4)), Long.parseLong(fields.get(5))),
                Long.parseLong(fields.get(6)));
    }

    /** Most lines are of other names, and need not be taken apart. */
    private static String nameIn(String line) {
        int start = line.indexOf('|') + 1;
        return Fields.unescape(line.substring(start, line.indexOf('|', start)));
    }

    private static void add(List<String> fields, Batch batch, Claimant.@Nullable Origin origin) {
        String kind = fields.get(0);
        long time = batch.header().time();
        if (kind.equals("x")) {
            int spare = fields.size() > 4 ? Integer.parseInt(fields.get(4)) : 0;
            long removed = time + (fields.size() > 5 ? Long.parseLong(fields.get(5)) : 0);
            batch.removals()
                    .add(new Removal(fields.get(1), Long.parseLong(fields.get(2)), spare, removed, fields.get(3)));
        } else if (origin != null) {
            Hold.State state = stateOf(kind.charAt(0));
            long start = time + Long.parseLong(fields.get(4));
            String last = fields.get(8);
            HoldRecord hold = new HoldRecord(
                    fields.get(1),
                    Share.parse(fields.get(2)),
                    Long.parseLong(fields.get(3)),
                    new Claimant(origin, fields.get(7), null),
                    Long.parseLong(fields.get(5)),
                    start,
                    start + Long.parseLong(fields.get(6)),
                    state,
                    reasonOf(state, last),
                    state == Hold.State.REVOKED || state == Hold.State.NOT_GRANTED ? last : "",
                    state == Hold.State.RELEASED && !last.isEmpty() ? Long.parseLong(last) : 0);
            batch.lines().add(new Line(hold, kind.endsWith("+"), state == Hold.State.HELD ? Long.parseLong(last) : 0));
        }
    }

    private static LeaseLoss.@Nullable Reason reasonOf(Hold.State state, String word) {
        if (state != Hold.State.LOST) {
            return state == Hold.State.REVOKED ? LeaseLoss.Reason.REVOKED : null;
        }
        return Stream.of(LeaseLoss.Reason.values())
                .filter(reason -> reason.name().equals(word))
                .findAny()
                .orElse(null);
    }

    private static char letter(Hold.State state) {
        return switch (state) {
            case HELD, UNREPORTED -> 'h';
            case RELEASED -> 'r';
            case LOST -> 'l';
            case REVOKED -> 'v';
            case NOT_GRANTED -> 'n';
        };
    }

    private static Hold.State stateOf(char letter) {
        return switch (letter) {
            case 'h' -> Hold.State.HELD;
            case 'r' -> Hold.State.RELEASED;
            case 'l' -> Hold.State.LOST;
            case 'v' -> Hold.State.REVOKED;
            case 'n' -> Hold.State.NOT_GRANTED;
            default -> throw new IllegalArgumentException("an unknown kind of record");
        };
    }
}
