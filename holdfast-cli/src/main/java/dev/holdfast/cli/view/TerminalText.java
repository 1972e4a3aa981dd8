package dev.holdfast.cli.view;

import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.Locale;
import org.jline.utils.WCWidth;

/** Makes values fit for a terminal. */
public final class TerminalText {
    /** Stands for a value that is not known. */
    public static final String NONE = "-";

    private TerminalText() {}

    /** Returns a user's text bare if it is one plain word, and otherwise quoted and escaped. */
    public static String text(String text) {
        String quoted = Text.quote(text);
        boolean plain = quoted.length() == text.length() + 2
                && !text.isEmpty()
                && text.codePoints().noneMatch(Character::isSpaceChar);
        return plain ? text : quoted;
    }

    /** Escapes what is invisible in a message, so that it stays one line and cannot steer a terminal. */
    public static String line(String message) {
        StringBuilder out = new StringBuilder(message.length());
        for (int i = 0; i < message.length(); ) {
            int c = message.codePointAt(i);
            i += Character.charCount(c);
            if (isInvisible(c)) {
                for (char unit : Character.toChars(c)) {
                    out.append(String.format(Locale.ROOT, "\\u%04x", (int) unit));
                }
            } else {
                out.appendCodePoint(c);
            }
        }
        return out.toString();
    }

    /** Writes a span to its two largest units. One that is negative, as clocks differ, is zero. */
    public static String time(Duration span) {
        long seconds = span.toSeconds();
        if (seconds < 60) {
            long tenths = Math.max(0, span.toMillis() / 100);
            return tenths / 10 + "." + tenths % 10 + "s";
        }
        if (seconds < 3600) {
            return String.format(Locale.ROOT, "%dm%02ds", span.toMinutes(), span.toSecondsPart());
        }
        return seconds < 86_400
                ? String.format(Locale.ROOT, "%dh%02dm", span.toHours(), span.toMinutesPart())
                : String.format(Locale.ROOT, "%dd%02dh", span.toDays(), span.toHoursPart());
    }

    /** Cuts a line to the width of a terminal. */
    public static String clip(String line, int columns) {
        int end = 0;
        for (int used = 0; end < line.length(); end = line.offsetByCodePoints(end, 1)) {
            used += width(line.codePointAt(end));
            if (used > columns) {
                break;
            }
        }
        return line.substring(0, end);
    }

    static int width(String text) {
        return text.codePoints().map(TerminalText::width).sum();
    }

    private static int width(int c) {
        return c < 128 ? 1 : Math.max(0, WCWidth.wcwidth(c));
    }

    private static boolean isInvisible(int c) {
        return c < ' ' || (c > '~' && Text.quote(Character.toString(c)).charAt(1) == '\\');
    }
}
