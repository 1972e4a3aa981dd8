package dev.holdfast.cli;

import dev.holdfast.Admin;
import dev.holdfast.LockState;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Walks a listing, and keeps only one page of it at a time. */
final class LockPages {
    static final String PATTERN_HELP = "Only names like this: * is any text, ? is one character. Default: all.";

    private static final int SIZE = 1000;

    private LockPages() {}

    /** Hands over each page that has any held locks, sorted by name, for as long as {@code more} returns true. */
    static void walk(Admin admin, String pattern, Predicate<List<LockState>> more) {
        String cursor = "";
        do {
            Admin.Page page = admin.list(pattern, SIZE, cursor);
            List<LockState> held = page.locks().stream()
                    .filter(lock -> !lock.holders().isEmpty())
                    .sorted(Comparator.comparing(LockState::name))
                    .toList();
            cursor = held.isEmpty() || more.test(held) ? page.next().orElse("") : "";
        } while (!cursor.isEmpty());
    }
}
