package dev.holdfast.micrometer;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Maps any number of lock names to a bounded number of tag values. */
final class NameGroups {
    private static final String OTHER = "other";
    private static final int MOST_WORDS = 50;
    private static final int LONGEST_WORD = 40;

    private final List<String> prefixes;
    private final Set<String> words = ConcurrentHashMap.newKeySet();

    NameGroups(List<String> prefixes) {
        this.prefixes = prefixes.stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    String of(String name) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return prefix;
            }
        }
        int end = 0;
        while (end < name.length() && end < LONGEST_WORD && isWordCharacter(name.charAt(end))) {
            end++;
        }
        if (end == 0 || !name.startsWith(":", end)) {
            return OTHER;
        }
        String word = name.substring(0, end);
        return words.contains(word) || (words.size() < MOST_WORDS && admit(word)) ? word : OTHER;
    }

    private synchronized boolean admit(String word) {
        if (words.size() < MOST_WORDS) {
            words.add(word);
        }
        return words.contains(word);
    }

    /** A digit is the mark of an id, and ids would use up the places. */
    private static boolean isWordCharacter(char c) {
        return Character.isLetter(c) || c == '-' || c == '_' || c == '.';
    }
}
