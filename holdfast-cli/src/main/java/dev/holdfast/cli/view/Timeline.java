package dev.holdfast.cli.view;

import dev.holdfast.History;
import dev.holdfast.Hold;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Draws a history as one HTML page that loads nothing and runs no script. Each name has a lane for each thread, in which
 * a thin bar is a wait and a thick one a lease. Users' text reaches the page only through {@link #escape}.
 */
public final class Timeline {
    private static final int TICKS = 5;

    private static final String HEAD = """
            <!doctype html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <style>
            body { font: 14px system-ui, sans-serif; margin: 24px; color: #1f2328; background: #fff }
            h1 { font-size: 20px } h2 { font-size: 14px; margin: 14px 0 4px }
            h1, h2, td { overflow-wrap: anywhere }
            p { margin: 4px 0 }
            .lane { display: flex; height: 22px; border-top: 1px solid #eef0f2 }
            .who { flex: 0 0 300px; line-height: 22px; font-size: 12px; color: #57606a }
            .who { overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
            .track { position: relative; flex: 1; margin: 0 4px 0 8px; border-right: 1px solid #d8dee4 }
            .track { background: linear-gradient(90deg, #d8dee4 1px, transparent 1px) 0 0 / 25% }
            .axis { position: sticky; top: 0; z-index: 1; background: #fff; border: 0; margin-top: 12px }
            .axis .track { background: none; border: 0 }
            .axis span { position: absolute; font-size: 12px; white-space: nowrap }
            .track a { position: absolute; top: 4px; height: 14px; min-width: 3px; box-shadow: 1px 0 #fff }
            .track a.wait { top: 9px; height: 4px; min-width: 0 }
            .track a.not_granted { top: 8px; height: 6px }
            .key { margin-right: 16px; white-space: nowrap }
            .key i { display: inline-block; width: 22px; height: 11px; margin-right: 5px }
            .wait { background: #8c959f } .not_granted { background: #d4a72c } .released { background: #2da44e }
            .held { background: #218bff } .lost { background: #cf222e } .revoked { background: #8250df }
            .unreported { background: repeating-linear-gradient(135deg, #24292f 0 3px, #d0d7de 3px 6px) }
            table { border-collapse: collapse; margin-top: 24px; font-size: 12px; width: 100% }
            th, td { text-align: left; padding: 3px 10px 3px 0; border-top: 1px solid #eef0f2; vertical-align: top }
            td:is(:nth-child(1), :nth-child(3), :nth-child(4), :nth-child(5), :nth-child(6), :nth-child(9)) {
              white-space: nowrap
            }
            td:is(:nth-child(2), :nth-child(7), :nth-child(8), :nth-child(10), :nth-child(11)) { min-width: 9em }
            tr:target { background: #fff8c5 }
            </style>
            """;

    private static final String LEGEND = """
            <p><span class="key"><i class="wait"></i>waiting</span>
            <span class="key"><i class="not_granted"></i>waited in vain</span>
            <span class="key"><i class="released"></i>released</span>
            <span class="key"><i class="held"></i>still held</span>
            <span class="key"><i class="lost"></i>lost</span>
            <span class="key"><i class="revoked"></i>revoked</span>
            <span class="key"><i class="unreported"></i>never reported (at most this long)</span></p>
            """;

    /** One thread's calls that do not overlap, by their numbers. */
    private record Lane(String who, List<Integer> calls) {}

    private final String title;
    private final List<Hold> holds;
    private final Instant now;
    private final HistoryTables tables;
    private final Instant start;
    private final long nanos;
    private final StringBuilder page = new StringBuilder(HEAD);

    /** Creates one for the history of this name or pattern. */
    public Timeline(String pattern, History history, HistoryTables tables) {
        this.tables = tables;
        title = "History of " + TerminalText.text(pattern);
        holds = history.holds();
        now = history.readAt();
        start = holds.stream().map(Hold::asked).min(Instant::compareTo).orElse(now);
        Instant end = holds.stream().map(this::endOf).max(Instant::compareTo).orElse(now);
        nanos = Math.max(Duration.between(start, end).toNanos(), 4_000_000);
    }

    /** Returns the page, with these notes at its top. Call it once. */
    public String page(List<String> notes) {
        page.append("<title>%1$s</title>\n<h1>%1$s</h1>\n".formatted(escape(title)));
        notes.forEach(note -> page.append("<p>").append(escape(note)).append("</p>\n"));
        if (!holds.isEmpty()) {
            page.append(LEGEND).append("<div>");
            drawAxis();
            lanesByName().forEach((name, lanes) -> {
                page.append("<h2>").append(escape(TerminalText.text(name))).append("</h2>\n");
                lanes.forEach(this::draw);
            });
            page.append("</div>");
            listCalls();
        }
        return page.append("</html>\n").toString();
    }

    private Map<String, List<Lane>> lanesByName() {
        Map<String, List<Lane>> byName = new TreeMap<>();
        for (int call = 0; call < holds.size(); call++) {
            Hold hold = holds.get(call);
            String who = Stream.of(hold.clientName(), hold.host(), Long.toString(hold.pid()), hold.thread())
                    .map(TerminalText::text)
                    .collect(Collectors.joining(" · "));
            List<Lane> lanes = byName.computeIfAbsent(hold.name(), name -> new ArrayList<>());
            // One thread may have several asynchronous calls under way.
            Optional<Lane> free = lanes.stream()
                    .filter(lane -> lane.who.equals(who)
                            && !endOf(holds.get(lane.calls.get(lane.calls.size() - 1)))
                                    .isAfter(hold.asked()))
                    .findFirst();
            Lane lane = free.orElseGet(() -> new Lane(who, new ArrayList<>()));
            lane.calls.add(call);
            if (free.isEmpty()) {
                lanes.add(lane);
            }
        }
        return byName;
    }

    private void drawAxis() {
        String day = tables.time(start).substring(0, 10);
        page.append("<div class=\"lane axis\"><div class=\"who\">" + day + "</div><div class=\"track\">");
        for (int tick = 0; tick < TICKS; tick++) {
            int percent = 100 * tick / (TICKS - 1);
            String time = tables.time(start.plusNanos(nanos / (TICKS - 1) * tick));
            int shift = tick == 0 || tick == TICKS - 1 ? percent : 50;
            page.append("<span style=\"left:" + percent + "%;transform:translateX(-" + shift + "%)\">")
                    .append(time.startsWith(day) ? time.substring(11) : time)
                    .append("</span>");
        }
        page.append("</div></div>\n");
    }

    private void draw(Lane lane) {
        page.append("<div class=\"lane\"><div class=\"who\" title=\"%1$s\">%1$s</div><div class=\"track\">"
                .formatted(escape(lane.who)));
        for (int call : lane.calls) {
            Hold hold = holds.get(call);
            hold.granted().ifPresent(granted -> drawBar(call, "wait", hold.asked(), granted));
            drawBar(call, HistoryTables.word(hold.state()), hold.granted().orElse(hold.asked()), endOf(hold));
        }
        page.append("</div></div>\n");
    }

    private void drawBar(int call, String style, Instant from, Instant to) {
        List<String> cells = tables.row(holds.get(call), now);
        String tip = IntStream.range(0, cells.size())
                .mapToObj(i -> HistoryTables.headings().get(i).toLowerCase(Locale.ROOT) + ": " + escape(cells.get(i)))
                .collect(Collectors.joining("&#10;"));
        page.append(String.format(
                Locale.ROOT,
                "<a href=\"#call%d\" class=\"%s\" style=\"left:%.4f%%;width:%.4f%%\" title=\"%s\"></a>",
                call,
                style,
                100.0 * Duration.between(start, from).toNanos() / nanos,
                100.0 * Duration.between(from, to).toNanos() / nanos,
                tip));
    }

    private void listCalls() {
        page.append("<table>\n<tr>");
        HistoryTables.headings().forEach(heading -> page.append("<th>").append(heading));
        for (int call = 0; call < holds.size(); call++) {
            page.append("\n<tr id=\"call").append(call).append("\">");
            tables.row(holds.get(call), now).forEach(cell -> page.append("<td>").append(escape(cell)));
        }
        page.append("\n</table>\n");
    }

    private Instant endOf(Hold hold) {
        return hold.ended().orElse(now);
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
    }
}
