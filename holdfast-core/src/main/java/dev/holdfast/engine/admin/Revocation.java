package dev.holdfast.engine.admin;

import dev.holdfast.engine.history.Revocations;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Polling;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Ends someone else's leases on one name. Their clients are asked first: a holder that hears lets go before the next is
 * granted, and only its client knows which lease a grant is on while it passes it among its own callers.
 */
record Revocation(ClientContext context, String name, String reason) {
    private static final Pattern LEASE_ID = Pattern.compile("(.+):([1-9]\\d{0,18})");
    private static final long STEP = 25 * Scheduler.MILLI;
    private static final long GRACE = 2 * ClientContext.LISTENER_WAIT;

    boolean ofLease(String leaseId) {
        Matcher parts = LEASE_ID.matcher(leaseId);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    Text.quote(leaseId) + " is not a lease id. Take one from a listing, or from Lease.id().");
        }
        String id = parts.group(1);
        long token = Long.parseUnsignedLong(parts.group(2));
        Predicate<Holder.Entry> isIt = entry -> entry.id().equals(id) && mayBeOn(entry, token);
        Holder.Entry seen = grants().stream().filter(isIt).findAny().orElse(null);
        if (seen == null) {
            return false;
        }
        // Asked again and again, because a message can be lost.
        BooleanSupplier over = () -> !recall(id, token)
                || (seen.spareTokens() > 0 && grants().stream().noneMatch(isIt));
        Polling.until(over, STEP, GRACE);
        Holder.Entry left = grants().stream()
                .filter(entry -> entry.id().equals(id))
                .findAny()
                .orElse(null);
        if (left == null || !isIt.test(left)) {
            return left == null;
        }
        if (left.spareTokens() > 0) {
            throw new IllegalStateException("The client that holds lock " + Text.quote(name) + " fell silent while it"
                    + " was passing the lock among its callers, so a newer lease may hold it. Force its release.");
        }
        remove(isIt);
        return true;
    }

    int ofAll() {
        Set<String> ids = grants().stream().map(Holder.Entry::id).collect(Collectors.toCollection(HashSet::new));
        int count = ids.size();
        BooleanSupplier over = () -> {
            ids.removeIf(id -> !recall(id, 0));
            return ids.isEmpty();
        };
        if (!Polling.until(over, STEP, GRACE)) {
            remove(entry -> ids.contains(entry.id()));
        }
        return count;
    }

    private static boolean mayBeOn(Holder.Entry entry, long token) {
        return token >= entry.token() && token <= entry.token() + entry.spareTokens();
    }

    /** Tells whether the grant is still there. */
    private boolean recall(String id, long token) {
        return context.queries.ask("revoke", name, attempt -> context.store.recall(name, id, token, reason));
    }

    /** Each attempt looks first, because a request whose grant was removed may have won again under the same id. */
    private void remove(Predicate<Holder.Entry> which) {
        Set<Holder.Entry> removed = ConcurrentHashMap.newKeySet();
        context.queries.ask(
                "revoke",
                name,
                attempt -> context.store
                        .inspect(name, Integer.MAX_VALUE, 0)
                        .thenCompose(found -> Futures.all(entries(found).stream()
                                .filter(which)
                                .map(entry -> context.store
                                        .revoke(name, entry.id(), reason)
                                        .thenAccept(was -> {
                                            if (was) {
                                                removed.add(entry);
                                            }
                                        })))));
        Revocations.record(context, name, removed, reason);
    }

    private List<Holder.Entry> grants() {
        return entries(context.inspect(name, Integer.MAX_VALUE, 0));
    }

    private static List<Holder.Entry> entries(Occupancy found) {
        return found.holders().stream()
                .flatMap(holder -> Stream.ofNullable(holder.entry()))
                .toList();
    }
}
