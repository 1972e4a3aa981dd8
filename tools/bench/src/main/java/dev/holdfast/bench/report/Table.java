package dev.holdfast.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A titled table, for a terminal or for Markdown. */
final class Table {
    private final String title;
    private final String caption;
    private final int textColumns;
    private final List<List<String>> rows = new ArrayList<>();

    /** The columns after the first {@code textColumns} hold figures, and are aligned to the right. */
    Table(String title, String caption, int textColumns, List<String> header) {
        this.title = title;
        this.caption = caption;
        this.textColumns = textColumns;
        rows.add(header);
    }

    void add(List<String> cells) {
        rows.add(cells);
    }

    boolean isEmpty() {
        return rows.size() == 1;
    }

    String toText() {
        List<String> lines = new ArrayList<>();
        rows.forEach(row -> lines.add(("  " + String.join("  ", padded(row))).stripTrailing()));
        lines.add(1, columns().mapToObj(i -> "  " + "-".repeat(width(i))).collect(Collectors.joining()));
        return title + "\n" + (caption.isEmpty() ? "" : caption + "\n") + "\n" + String.join("\n", lines) + "\n";
    }

    String toMarkdown() {
        List<String> lines = new ArrayList<>();
        rows.forEach(row -> lines.add(
                row.stream().map(cell -> cell.replace("|", "\\|")).collect(Collectors.joining(" | ", "| ", " |"))));
        lines.add(
                1, columns().mapToObj(i -> i < textColumns ? "---" : "--:").collect(Collectors.joining("|", "|", "|")));
        return "## " + title + "\n\n" + (caption.isEmpty() ? "" : caption + "\n\n") + String.join("\n", lines) + "\n";
    }

    private List<String> padded(List<String> row) {
        return columns()
                .mapToObj(i -> {
                    String gap = " ".repeat(width(i) - row.get(i).length());
                    return i < textColumns ? row.get(i) + gap : gap + row.get(i);
                })
                .toList();
    }

    private IntStream columns() {
        return IntStream.range(0, rows.get(0).size());
    }

    private int width(int column) {
        return rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
    }
}
