package dev.holdfast.testkit.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One whole request or reply: its bytes as they were sent, and what they mean. */
public final class Frame {
    private final byte[] bytes;
    private final @Nullable Object value;

    Frame(byte[] bytes, @Nullable Object value) {
        this.bytes = bytes;
        this.value = value;
    }

    public static Frame command(String... words) {
        StringBuilder wire = new StringBuilder("*" + words.length + "\r\n");
        for (String word : words) {
            wire.append('$')
                    .append(word.getBytes(UTF_8).length)
                    .append("\r\n")
                    .append(word)
                    .append("\r\n");
        }
        return new Frame(wire.toString().getBytes(UTF_8), List.of(words));
    }

    public void writeTo(OutputStream out) throws IOException {
        out.write(bytes);
    }

    /** Returns the bytes, one to a character. */
    String wire() {
        return new String(bytes, ISO_8859_1);
    }

    Frame rewritten(UnaryOperator<String> rewrite) {
        return new Frame(rewrite.apply(wire()).getBytes(ISO_8859_1), value);
    }

    /** Returns a String, a Long, a List of values, or null. */
    public @Nullable Object value() {
        return value;
    }

    /** Returns the elements of an array as text, or nothing for any other value. */
    List<String> words() {
        return value instanceof List<?> list
                ? list.stream().map(String::valueOf).toList()
                : List.of();
    }

    /** Returns the first element in upper case: the name of a command, or the kind of a pub/sub frame. */
    String name() {
        return value instanceof List<?> list && !list.isEmpty() && list.get(0) instanceof String first
                ? first.toUpperCase(Locale.ROOT)
                : "";
    }

    boolean contains(String text) {
        return new String(bytes, UTF_8).contains(text);
    }

    public boolean isError() {
        return value != null && (bytes[0] == '-' || bytes[0] == '!');
    }

    boolean isPush() {
        return value != null && bytes[0] == '>';
    }
}
