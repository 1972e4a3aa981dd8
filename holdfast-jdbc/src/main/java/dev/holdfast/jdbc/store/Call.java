package dev.holdfast.jdbc.store;

import static java.util.Objects.requireNonNull;

import dev.holdfast.ConfigurationException;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.spi.Request;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One operation on one name. It may be applied several times, to ever newer states, until one of those is written. */
final class Call<T> {
    final String name;
    /** The name's key in hex, by which rows are locked in one order. */
    final String key;

    final CompletableFuture<T> result = new CompletableFuture<>();
    final long madeAt = System.nanoTime();
    /** Present if this asks for a grant, which a free name can give without being read. */
    @Nullable
    Request request;
    /** Present if this releases that id. */
    @Nullable
    String releases;

    /** Whether the outcome is true if this has removed a grant. */
    boolean removes;

    /** The database's time when the row was first read for this call, or zero. */
    long arrived;

    int racesLost;
    /** Whether another client had reserved the row when it was last read. */
    boolean waitsForReserved;

    private final Operation<T> operation;
    private @Nullable T outcome;
    private @Nullable RuntimeException refusal;

    Call(String name, Function<RowState, T> operation) {
        this(name, (state, arrived) -> operation.apply(state));
    }

    Call(String name, Operation<T> operation) {
        this.name = name;
        this.operation = operation;
        key = HexFormat.of().formatHex(Sql.keyOf(name));
    }

    byte[] id() {
        return HexFormat.of().parseHex(key);
    }

    void apply(RowState state) {
        try {
            T fresh = operation.apply(state, arrived);
            // An earlier write that seemed to have lost its race may have removed the grant after all.
            outcome = removes && Boolean.TRUE.equals(outcome) ? outcome : fresh;
            refusal = null;
        } catch (ConfigurationException e) {
            refusal = e;
        }
    }

    /** Gives the outcome of the last {@link #apply}. */
    void finish() {
        if (refusal != null) {
            result.completeExceptionally(refusal);
        } else {
            result.complete(requireNonNull(outcome));
        }
    }

    /** Gives an outcome that a statement has found by itself: an answer to the request, or true for the release. */
    @SuppressWarnings("unchecked")
    void finish(Object found) {
        result.complete((T) found);
    }

    /** What is done to a state, for a call that {@link #arrived} at that time. */
    interface Operation<T> {
        T apply(RowState state, long arrived);
    }
}
