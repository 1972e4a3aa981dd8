package dev.holdfast.cli.view;

import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A JSON object on one line. It escapes more than JSON demands, so that it is as safe on a terminal as a table. */
public final class Json {
    private final StringJoiner members = new StringJoiner(",", "{", "}");

    /** Adds a number, a boolean, an object or a list under a plain name. Null is left out, and the rest is text. */
    public Json put(String name, @Nullable Object value) {
        if (value != null) {
            members.add('"' + name + "\":" + write(value));
        }
        return this;
    }

    @Override
    public String toString() {
        return members.toString();
    }

    /** Writes a value as {@link #put} does. */
    public static String write(Object value) {
        if (value instanceof Number || value instanceof Boolean || value instanceof Json) {
            return String.valueOf(value);
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
        }
        return '"' + TerminalText.line(value.toString().replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
    }
}
