package dev.holdfast.bench.result;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** A kind, then {@code key=value} pairs, between tabs: the form of orders, of replies and of the saved results. */
public final class KeyValueLine {
    private final String kind;
    private final Map<String, String> fields = new LinkedHashMap<>();

    public KeyValueLine(String kind) {
        this.kind = kind;
    }

    public static KeyValueLine parse(String text) {
        String[] parts = text.split("\t", -1);
        KeyValueLine line = new KeyValueLine(parts[0]);
        for (int i = 1; i < parts.length; i++) {
            String[] pair = parts[i].split("=", 2);
            if (pair.length < 2) {
                throw new IllegalArgumentException("'" + parts[i] + "' is not key=value");
            }
            line.with(pair[0], pair[1]);
        }
        return line;
    }

    public KeyValueLine with(String key, Object value) {
        fields.put(key, value.toString().replaceAll("[\t\r\n]+", " "));
        return this;
    }

    public KeyValueLine withAll(KeyValueLine other) {
        fields.putAll(other.fields);
        return this;
    }

    public String kind() {
        return kind;
    }

    public boolean has(String key) {
        return fields.containsKey(key);
    }

    public String text(String key) {
        String value = fields.get(key);
        if (value == null) {
            throw new IllegalArgumentException("a '" + kind + "' line lacks " + key);
        }
        return value;
    }

    public double number(String key) {
        return Double.parseDouble(text(key));
    }

    public int integer(String key) {
        return Integer.parseInt(text(key));
    }

    public Duration duration(String key) {
        return Duration.parse(text(key));
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(kind);
        fields.forEach((key, value) -> text.append('\t').append(key).append('=').append(value));
        return text.toString();
    }
}
