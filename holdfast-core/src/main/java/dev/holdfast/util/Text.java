package dev.holdfast.util;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;

/** Puts values into messages. */
public final class Text {

    private Text() {}

    /** Quotes a user's text, so that it can neither forge a log line nor steer a terminal. */
    public static String quote(String text) {
        StringBuilder out = new StringBuilder("\"");
        text.codePoints().forEach(c -> {
            if (c == '"' || c == '\\') {
                out.append('\\').append((char) c);
            } else if (isInvisible(c)) {
                out.append(String.format(Locale.ROOT, "\\u%04x", c));
            } else {
                out.appendCodePoint(c);
            }
        });
        return out.append('"').toString();
    }

    /** Writes a duration as people do: {@code 500 ms}, {@code 1.5 s}, {@code 365 days}. */
    public static String of(Duration duration) {
        long seconds = duration.getSeconds();
        if (seconds > 86_400 && seconds % 86_400 == 0 && duration.getNano() == 0) {
            return duration.toDays() + " days";
        }
        if (seconds == 0) {
            return duration.toMillis() + " ms";
        }
        BigDecimal exact = BigDecimal.valueOf(seconds).add(BigDecimal.valueOf(duration.getNano() / 1_000_000, 3));
        return exact.stripTrailingZeros().toPlainString() + " s";
    }

    private static boolean isInvisible(int c) {
        return switch (Character.getType(c)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> true;
            default -> false;
        };
    }
}
