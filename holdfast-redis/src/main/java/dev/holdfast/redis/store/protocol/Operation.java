package dev.holdfast.redis.store.protocol;

import dev.holdfast.util.Futures;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One operation of {@code locks.lua}, or one plain command: what to send, and how to read its reply. */
public final class Operation<T> {
    public static final long NO_LEASE = Long.MAX_VALUE;

    private static final RespArguments NO_KEYS = new RespArguments();

    /** What an operation does, which decides its queue, its connection and whether it needs a token counter. */
    public enum Kind {
        ACQUIRE,
        RENEW,
        RELEASE,
        HISTORY,
        OTHER
    }

    private final RespArguments keys;
    private final RespArguments arguments;
    private final long leaseMillis;
    private final Function<Object, T> decoder;
    private final CompletableFuture<T> result = new CompletableFuture<>();

    // Set before it is submitted, and from then on only by the I/O thread.
    public Kind kind = Kind.OTHER;
    /** For a renewal, about when its lease runs out: one is sent while at least half of it is left. */
    public long dueBy;
    /** Whether this is a plain renewal, whose verb and lease {@link LockScript} writes once for a whole run of them. */
    boolean joinsRun;
    /** Whether this is a release that may grant to the next waiter, and so needs a token counter. */
    boolean handsOn;

    /** Whether this is an acquisition that others wait for: a claim after a wake-up, or a heartbeat. */
    public boolean urgent;

    /** Present if this is a plain command. */
    public @Nullable CommandType command;
    /** Present once it must travel alone through a cluster. */
    public @Nullable Redirection redirection;
    /** Does the same work one key at a time, which a migrating slot allows. */
    public @Nullable Supplier<CompletableFuture<T>> keyByKey;

    /** The reply of a call that did the operation itself, but did not finish the wake-ups that follow it. */
    private @Nullable Object earlierReply;

    Operation(RespArguments keys, RespArguments arguments, Function<Object, T> decoder) {
        this(keys, arguments, NO_LEASE, decoder);
    }

    /** Creates one on whose prompt answer a lease of this length depends. */
    Operation(RespArguments keys, RespArguments arguments, long leaseMillis, Function<Object, T> decoder) {
        this.keys = keys;
        this.arguments = arguments;
        this.leaseMillis = leaseMillis;
        this.decoder = decoder;
    }

    /** Returns a plain command. A reply that is not a list is read as a list of one. */
    public static Operation<List<Object>> command(String name, String... arguments) {
        Operation<List<Object>> operation =
                new Operation<>(NO_KEYS, new RespArguments(arguments), reply -> new ArrayList<>((List<?>) reply));
        operation.command = CommandType.valueOf(name);
        return operation;
    }

    public Operation<T> as(Kind what) {
        kind = what;
        if (what == Kind.RENEW) {
            dueBy = System.nanoTime() + (leaseMillis == NO_LEASE ? 0 : TimeUnit.MILLISECONDS.toNanos(leaseMillis) / 2);
        }
        return this;
    }

    public RespArguments keys() {
        return keys;
    }

    public RespArguments arguments() {
        return arguments;
    }

    public long leaseMillis() {
        return leaseMillis;
    }

    public CompletableFuture<T> result() {
        return result;
    }

    public boolean needsOwnCall() {
        return command != null || redirection != null;
    }

    /** Tells whether this reply is that of a call that had worked enough, so that the operation must be sent again. */
    public boolean mustBeResent(Object reply) {
        if (!(reply instanceof List<?> parts && !parts.isEmpty() && "again".equals(parts.get(0)))) {
            return false;
        }
        if (earlierReply == null && parts.size() > 1) {
            earlierReply = parts.get(1);
        }
        return true;
    }

    public void complete(Object reply) {
        T value = read(earlierReply == null ? reply : earlierReply);
        if (value != null) {
            result.complete(value);
        }
    }

    /** Decodes a reply. If it cannot, it fails the operation and returns null. */
    public @Nullable T read(Object reply) {
        try {
            return decoder.apply(reply);
        } catch (RuntimeException unreadable) {
            fail(unreadable);
            return null;
        }
    }

    /** Takes its outcome from {@link #keyByKey}, and tells whether it has that. */
    public boolean goKeyByKey() {
        if (keyByKey == null || earlierReply != null) {
            return false;
        }
        var unused = keyByKey.get().whenComplete((value, failure) -> {
            if (failure == null) {
                result.complete(value);
            } else {
                fail(Futures.unwrap(failure));
            }
        });
        return true;
    }

    public void fail(Throwable failure) {
        if (earlierReply == null) {
            result.completeExceptionally(failure);
        } else {
            // Only wake-ups are left undone, and waiters ask again by themselves.
            result.complete(decoder.apply(earlierReply));
        }
    }

    /** How far a cluster has sent an operation around. */
    public static final class Redirection {
        public final long since = System.nanoTime();
        public int hops;
        /** Whether the next node is one that is importing the slot. */
        public boolean asking;
    }
}
