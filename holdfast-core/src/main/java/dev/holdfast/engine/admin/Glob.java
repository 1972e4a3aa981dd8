package dev.holdfast.engine.admin;

import dev.holdfast.util.Limits;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A pattern for names. It is no regular expression, because those can take for ever over a few stars. */
public final class Glob implements Predicate<String> {
    private static final int ANY_TEXT = -1;
    private static final int ANY_CHARACTER = -2;

    private final int[] parts;

    /** Returns the test for what a user has given as a name or a pattern. A name also stands for itself. */
    public static Predicate<String> orName(String pattern) {
        Glob glob = new Glob(Limits.text("A name or pattern", pattern));
        return pattern.matches("[^*?\\\\]*") ? pattern::equals : glob.or(pattern::equals);
    }

    Glob(String pattern) {
        int[] given = pattern.codePoints().toArray();
        IntStream.Builder read = IntStream.builder();
        for (int i = 0; i < given.length; i++) {
            if (given[i] == '\\' && i + 1 < given.length) {
                read.add(given[++i]);
            } else {
                read.add(given[i] == '*' ? ANY_TEXT : given[i] == '?' ? ANY_CHARACTER : given[i]);
            }
        }
        parts = read.build().toArray();
    }

    @Override
    public boolean test(String name) {
        int[] text = name.codePoints().toArray();
        int part = 0;
        int afterStar = -1;
        int starEnds = 0;
        for (int at = 0; at < text.length; ) {
            if (part < parts.length && parts[part] == ANY_TEXT) {
                afterStar = ++part;
                starEnds = at;
            } else if (part < parts.length && (parts[part] == ANY_CHARACTER || parts[part] == text[at])) {
                part++;
                at++;
            } else if (afterStar >= 0) {
                part = afterStar;
                at = ++starEnds;
            } else {
                return false;
            }
        }
        return IntStream.range(part, parts.length).allMatch(rest -> parts[rest] == ANY_TEXT);
    }
}
