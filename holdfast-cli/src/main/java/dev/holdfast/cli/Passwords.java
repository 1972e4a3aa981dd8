package dev.holdfast.cli;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds the passwords in a URI. It goes by looks, because a malformed URI may hold one too. */
final class Passwords {
    /** What stands before the last {@code @}, or the value of a parameter such as {@code sentinelPassword}. */
    private static final Pattern SECRET = Pattern.compile("(?is)://.+@|(password=)[^&]+");

    private Passwords() {}

    static boolean areIn(String uri) {
        return uri.contains("@") || SECRET.matcher(uri).find();
    }

    /** Hides those of any of these words, wherever the message repeats them. */
    static String hide(List<String> words, String message) {
        String safe = message;
        for (String word : words) {
            for (MatchResult secret : SECRET.matcher(word).results().toList()) {
                safe = safe.replace(secret.group(), secret.group(1) == null ? "://***@" : secret.group(1) + "***");
            }
        }
        return safe;
    }
}
