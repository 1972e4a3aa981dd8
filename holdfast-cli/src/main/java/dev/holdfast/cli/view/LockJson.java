package dev.holdfast.cli.view;

import dev.holdfast.Deadlock;
import dev.holdfast.LockHolder;
import dev.holdfast.LockState;
import dev.holdfast.LockWaiter;
import java.time.Duration;

/** The JSON form of locks. Scripts rely on these field names, which Spring's endpoint shares. */
public final class LockJson {

    private LockJson() {}

    /** Describes a name with its holders and waiters. */
    public static Json of(LockState lock) {
        return new Json()
                .put("name", lock.name())
                .put("mode", lock.mode().map(LockTables::word).orElse(null))
                .put("size", lock.size().isPresent() ? lock.size().getAsInt() : null)
                .put("holders", lock.holders().stream().map(LockJson::holder).toList())
                .put("waiters", lock.waiters().stream().map(LockJson::waiter).toList());
    }

    /** Describes a cycle. */
    public static Json of(Deadlock deadlock) {
        return new Json()
                .put("links", deadlock.links().stream().map(LockJson::link).toList());
    }

    private static Json link(Deadlock.Link link) {
        return waiter(link.waiter())
                .put("holds", link.holds())
                .put("leaseId", link.leaseId())
                .put("waitsFor", link.waitsFor());
    }

    private static Json holder(LockHolder holder) {
        return new Json()
                .put("leaseId", holder.leaseId().orElse(null))
                // A string, because many readers round a number above 2^53.
                .put(
                        "token",
                        holder.token().isPresent()
                                ? Long.toString(holder.token().getAsLong())
                                : null)
                .put("clientName", holder.clientName().orElse(null))
                .put("host", holder.host().orElse(null))
                .put("pid", holder.pid().isPresent() ? holder.pid().getAsLong() : null)
                .put("thread", holder.thread().orElse(null))
                .put("mode", LockTables.word(holder.mode()))
                .put("permits", holder.permits())
                .put("since", holder.since().orElse(null))
                .put(
                        "remainingMillis",
                        holder.remaining().map(Duration::toMillis).orElse(null));
    }

    private static Json waiter(LockWaiter waiter) {
        return new Json()
                .put("clientName", waiter.clientName())
                .put("host", waiter.host())
                .put("pid", waiter.pid())
                .put("thread", waiter.thread())
                .put("mode", LockTables.word(waiter.mode()))
                .put("permits", waiter.permits())
                .put("since", waiter.since());
    }
}
