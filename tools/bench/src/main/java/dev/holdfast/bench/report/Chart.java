package dev.holdfast.bench.report;

import dev.holdfast.bench.result.BenchmarkCase;
import dev.holdfast.bench.result.CycleResult;
import dev.holdfast.bench.result.RepeatedResults;
import dev.holdfast.bench.result.Results;
import dev.holdfast.bench.subject.Subject;
import dev.holdfast.bench.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The rates of a service, or else those on loopback, as an SVG: one panel of bars for each workload, each on a linear scale from zero. */
public final class Chart {
    private static final int MARGIN = 20;
    private static final int PANEL_WIDTH = 440;
    private static final int GUTTER = 30;
    private static final int WIDTH = 2 * (MARGIN + PANEL_WIDTH) + GUTTER;
    private static final int LABEL_WIDTH = 140;
    private static final int BAR_WIDTH = 190;
    private static final int HEADING = 44;
    private static final int ROW = 22;

    /** It paints its own background, because a page's theme need not be the one that the browser reports. */
    private static final String STYLE = """
            text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
            .card { fill: #ffffff; stroke: #d0d7de }
            .title { font-size: 16px; font-weight: 600 }
            .strong { font-weight: 600 }
            .note { font-size: 12px; fill: #59636e }
            .ours { fill: #1f77d0 }
            .peer { fill: #9aa4af }
            .floor { fill: none; stroke: #9aa4af }
            .range { stroke: #1f2328; fill: none }
            @media (prefers-color-scheme: dark) {
              text { fill: #e6edf3 }
              .card { fill: #0d1117; stroke: #3d444d }
              .note { fill: #9198a1 }
              .ours { fill: #4493f8 }
              .peer { fill: #656c76 }
              .range { stroke: #e6edf3 }
            }
            """;

    private final Results results;
    private final StringBuilder body = new StringBuilder();

    private Chart(Results results) {
        this.results = results;
    }

    /** Returns the chart, or empty if the run has nothing to draw. */
    public static Optional<String> of(Results results) {
        boolean service = results.cases().stream().anyMatch(which -> Workload.SERVICE.contains(which.workload()));
        List<List<BenchmarkCase>> panels = (service ? Workload.SERVICE : Workload.COMPARED)
                .stream()
                        .map(workload -> results.cases().stream()
                                .filter(which -> which.workload() == workload && which.delayed() == service)
                                .filter(which -> !which.subject().usesZooKeeper()
                                        && !which.subject().usesSql())
                                .toList())
                        .filter(cases -> !cases.isEmpty())
                        .toList();
        return panels.isEmpty() ? Optional.empty() : Optional.of(new Chart(results).draw(panels));
    }

    private String draw(List<List<BenchmarkCase>> panels) {
        text(MARGIN, 32, "start", "title", "Lock and unlock cycles per second (more is better)");
        text(MARGIN, 52, "start", "note", "Bars are medians; lines span the repeats. Each panel has its own scale.");
        int top = 74;
        for (int first = 0; first < panels.size(); first += 2) {
            int rows = 0;
            for (int i = first; i < Math.min(first + 2, panels.size()); i++) {
                panel(panels.get(i), MARGIN + (i - first) * (PANEL_WIDTH + GUTTER), top);
                rows = Math.max(rows, panels.get(i).size());
            }
            top += HEADING + rows * ROW + MARGIN;
        }
        for (String footnote : footnotes()) {
            text(MARGIN, top + 4, "start", "note", footnote);
            top += 18;
        }
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" role="img">
                <title>Lock and unlock cycles per second, by workload and library</title>
                <style>
                %3$s</style>
                <rect class="card" x="0.5" y="0.5" width="%4$d" height="%5$d" rx="6"/>
                %6$s</svg>
                """, WIDTH, top + 4, STYLE, WIDTH - 1, top + 3, body);
    }

    private List<String> footnotes() {
        List<String> notes = new ArrayList<>();
        notes.add("The floor is bare Lettuce, SET NX PX and a checked delete: no waiting, renewal or token.");
        Optional.ofNullable(results.facts().get("machine")).ifPresent(notes::add);
        if (!results.warnings().isEmpty()) {
            notes.add("This run has warnings: read them beside its tables.");
        }
        return notes;
    }

    private void panel(List<BenchmarkCase> cases, int left, int top) {
        Workload workload = cases.get(0).workload();
        text(left, top + 14, "start", "title", cases.get(0).setting());
        text(left, top + 32, "start", "note", workload.description());
        text(left + PANEL_WIDTH, top + 32, "end", "note", "p99 wait");
        double fastest = cases.stream()
                .mapToDouble(which -> results.series(which).orElseThrow().max(CycleResult::rate))
                .reduce(1, Math::max);
        for (int i = 0; i < cases.size(); i++) {
            bar(cases.get(i), BAR_WIDTH / fastest, left, top + HEADING + i * ROW);
        }
    }

    private void bar(BenchmarkCase which, double scale, int left, int top) {
        RepeatedResults series = results.series(which).orElseThrow();
        String paint = which.subject().isHoldfast() ? "ours" : which.subject() == Subject.FLOOR ? "floor" : "peer";
        String weight = paint.equals("ours") ? "strong" : "plain";
        int zero = left + LABEL_WIDTH;
        double low = zero + series.min(CycleResult::rate) * scale;
        double high = zero + series.max(CycleResult::rate) * scale;

        text(left, top + 12, "start", weight, which.subject().label());
        body.append(String.format(
                Locale.ROOT, """
                <rect class="%s" x="%d" y="%d" width="%.1f" height="15"/>
                <path class="range" d="M%.1f %.1fH%.1f"/>
                """, paint, zero, top, Metric.RATE.of(series) * scale, low, top + 7.5, high));
        text((int) high + 7, top + 12, "start", weight, Metric.RATE.format(series));
        text(left + PANEL_WIDTH, top + 12, "end", "note", Metric.P99.format(series));
    }

    private void text(int x, int y, String anchor, String pattern, String content) {
        String escaped = content.replace("&", "&amp;").replace("<", "&lt;");
        body.append(String.format(
                Locale.ROOT,
                "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\" class=\"%s\">%s</text>\n",
                x,
                y,
                anchor,
                pattern,
                escaped));
    }
}
