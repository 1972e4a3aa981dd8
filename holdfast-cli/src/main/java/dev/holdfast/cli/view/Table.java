package dev.holdfast.cli.view;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Aligned columns. A long table is printed in parts, and a later part may widen a column but never narrows one. */
public final class Table {
    /** A wider cell pushes the rest of its own row aside, instead of padding all the others. */
    private static final int WIDEST_COLUMN = 64;

    private final List<List<String>> rows = new ArrayList<>();
    private final int[] widths;

    /** Starts a table with these headings. */
    public Table(String... headings) {
        widths = new int[headings.length];
        add(headings);
    }

    /** Adds a row of cells that are {@linkplain TerminalText#text safe to print}. */
    public void add(String... cells) {
        for (int i = 0; i < cells.length; i++) {
            int width = TerminalText.width(cells[i]);
            if (width <= WIDEST_COLUMN) {
                widths[i] = Math.max(widths[i], width);
            }
        }
        rows.add(List.of(cells));
    }

    /** Prints the rows that were added since the last call, and forgets them. */
    public void print(Consumer<String> lines) {
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < row.size(); i++) {
                line.append(row.get(i)).append(" ".repeat(Math.max(0, widths[i] - TerminalText.width(row.get(i))) + 2));
            }
            lines.accept(line.toString().stripTrailing());
        }
        rows.clear();
    }
}
