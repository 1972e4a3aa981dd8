package dev.holdfast.util;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Lines of text as stores keep them: fields between {@code |}, with {@code %}, {@code |} and controls as {@code %XX}. */
public final class Fields {
    private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");

    private Fields() {}

    /** Returns the line for these fields. */
    public static String join(List<String> fields) {
        return fields.stream().map(Fields::escape).collect(Collectors.joining("|"));
    }

    /** Returns the fields of a line. */
    public static List<String> split(String line) {
        return Arrays.stream(line.split("\\|", -1)).map(Fields::unescape).toList();
    }

    /** Returns one field as it is stored. */
    public static String escape(String text) {
        int plain = 0;
        while (plain < text.length() && !needsEscape(text.charAt(plain))) {
            plain++;
        }
        if (plain == text.length()) {
            return text;
        }
        StringBuilder out = new StringBuilder().append(text, 0, plain);
        for (int i = plain; i < text.length(); i++) {
            char c = text.charAt(i);
            if (needsEscape(c)) {
                out.append('%').append(Character.forDigit(c >> 4, 16)).append(Character.forDigit(c & 15, 16));
            } else {
                out.append(c);
            }
        }
        return out.toString();
    }

    /** Returns the text of one stored field. */
    public static String unescape(String text) {
        return text.indexOf('%') < 0
                ? text
                : ESCAPE.matcher(text)
                        .replaceAll(hex ->
                                Matcher.quoteReplacement(Character.toString(Integer.parseInt(hex.group(1), 16))));
    }

    private static boolean needsEscape(char c) {
        return c == '%' || c == '|' || Character.isISOControl(c);
    }
}
