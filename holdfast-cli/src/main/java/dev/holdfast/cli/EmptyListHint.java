package dev.holdfast.cli;

import dev.holdfast.Holdfast;
import dev.holdfast.HoldfastException;
import dev.holdfast.LockState;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.spi.DiagnosableStore;
import dev.holdfast.util.Text;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;

/** Says where the locks are when a listing finds none: under other names, or under another prefix of the store. */
record EmptyListHint(Holdfast holdfast, String pattern) {
    private static final int SAMPLE = 200;
    private static final int SHOWN = 10;

    Optional<String> text() {
        try {
            return otherNames().or(this::otherPrefixes);
        } catch (HoldfastException | CompletionException e) {
            // The listing itself was right.
            return Optional.empty();
        }
    }

    private Optional<String> otherNames() {
        List<LockState> held = pattern.equals("*")
                ? List.of()
                : holdfast.admin().list("*", SAMPLE).locks();
        return sentence(
                "No lock that is held matches " + Text.quote(pattern) + ". Some that are held start with ",
                held.stream()
                        .map(lock -> lock.name().replaceFirst("(?s):.*", ":"))
                        .distinct()
                        .sorted()
                        .toList());
    }

    private Optional<String> otherPrefixes() {
        EngineAccess client = (EngineAccess) holdfast;
        return client.connectedStore().orElse(null) instanceof DiagnosableStore store
                ? sentence(
                        "No lock is held at " + client.storeAddress()
                                + ". This server also has Holdfast's locks under ",
                        store.neighbours().join())
                : Optional.empty();
    }

    private static Optional<String> sentence(String start, List<String> found) {
        String shown = found.stream().limit(SHOWN).map(Text::quote).collect(Collectors.joining(", "));
        return found.isEmpty()
                ? Optional.empty()
                : Optional.of(start + shown + (found.size() > SHOWN ? " and more." : "."));
    }
}
