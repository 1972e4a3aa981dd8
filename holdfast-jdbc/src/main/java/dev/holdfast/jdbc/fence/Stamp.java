package dev.holdfast.jdbc.fence;

import dev.holdfast.LockMode;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.jdbc.sql.Sql;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a lease writes into the fence. A name has two rows: side {@code a} has its highest token of any lease, and side
 * {@code w} its highest exclusive one. A writer raises both and pins {@code a}; a reader raises {@code a} and pins {@code
 * w}.
 *
 * @param lock the key of the name, in hex
 * @param lease tells two grants apart that a split Redis has given the same token
 * @param series the kind of store, since the tokens of different kinds cannot be compared
 */
record Stamp(String lock, boolean exclusive, long token, long lease, String series) {
    static final String ANY = "a";
    static final String WRITE = "w";

    private static final Pattern ADDRESS = Pattern.compile("(redis|[a-z]+).*?(?:[?&]prefix=(.*))?", Pattern.DOTALL);
    /** The tokens of the memory store start afresh in each JVM. */
    private static final String THIS_JVM = UUID.randomUUID().toString();

    static Stamp of(LeasePart part) {
        Matcher address = ADDRESS.matcher(part.storeAddress());
        String series = address.matches() ? address.group(1) : "";
        String prefix = series.equals("memory") ? THIS_JVM : series.isEmpty() ? null : address.group(2);
        String scope = prefix == null || prefix.equals("holdfast:") ? "" : prefix;
        return new Stamp(
                HexFormat.of().formatHex(Sql.keyOf(scope.length() + " " + scope + part.name())),
                part.mode() == LockMode.EXCLUSIVE,
                part.token(),
                Sql.numberOf(part.id()),
                series);
    }

    byte[] id() {
        return HexFormat.of().parseHex(lock);
    }

    /** Returns the parameters that insert side {@code a} and then side {@code w}, which a reader leaves at zero. */
    List<Object> bothRows() {
        return List.of(id(), token, lease, series, id(), exclusive ? token : 0, lease, series);
    }

    String pinnedSide() {
        return exclusive ? ANY : WRITE;
    }

    /** Tells whether this lease may commit, given the row of its {@link #pinnedSide}. */
    boolean passes(long rowToken, long rowLease) {
        return exclusive ? rowToken == token && rowLease == lease : rowToken < token;
    }

    /** Returns what marks the pins of one of the rows, once the row's token has been mixed in. */
    long labelOf(String side) {
        return Long.parseLong(lock, 0, 15, 16) * 2 + (side.equals(ANY) ? 0 : 1);
    }
}
