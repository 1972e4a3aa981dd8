package dev.holdfast.engine;

import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Text;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Ends someone else's leases on one name. Their clients are asked first: a holder that hears lets go before the next is
 * granted, and only its client knows which lease a grant is on while it passes it among its own callers.
 */
record Revocation(Engine engine, String name, String reason) {
    private static final Pattern LEASE_ID = Pattern.compile("(.+):([1-9]\\d{0,18})");
    private static final long STEP = 10 * Terms.MILLI;
    private static final long GRACE = 2 * Engine.LISTENER_WAIT;

    boolean ofLease(String leaseId) {
        Matcher parts = LEASE_ID.matcher(leaseId);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    Text.quote(leaseId) + " is not a lease id. Take one from a listing, or from Lease.id().");
        }
        String id = parts.group(1);
        long token = Long.parseUnsignedLong(parts.group(2));
        if (grant(id).filter(entry -> mayBeOn(entry, token)).isEmpty() || !recall(id, token)) {
            return false;
        }
        Pause.until(() -> grant(id).filter(entry -> mayBeOn(entry, token)).isEmpty(), STEP, GRACE);
        Holder.Entry left = grant(id).orElse(null);
        if (left == null || !mayBeOn(left, token)) {
            return left == null;
        }
        if (left.spareTokens() > 0) {
            throw new IllegalStateException("The client that holds lock " + Text.quote(name) + " fell silent while it"
                    + " was passing the lock among its callers, so a newer lease may hold it. Force its release.");
        }
        remove(id);
        return true;
    }

    int ofAll() {
        List<String> ids = grants().map(Holder.Entry::id).toList();
        Set<String> recalled = ids.stream().filter(id -> recall(id, 0)).collect(Collectors.toSet());
        if (!Pause.until(() -> grants().noneMatch(entry -> recalled.contains(entry.id())), STEP, GRACE)) {
            grants().map(Holder.Entry::id).filter(recalled::contains).forEach(this::remove);
        }
        return recalled.size();
    }

    private static boolean mayBeOn(Holder.Entry entry, long token) {
        return token >= entry.token() && token <= entry.token() + entry.spareTokens();
    }

    private boolean recall(String id, long token) {
        return engine.queries.ask(
                "revoke",
                name,
                // An attempt whose answer was lost may be why the grant has gone.
                attempt -> engine.store.recall(name, id, token, reason).thenApply(there -> there || attempt > 0));
    }

    private void remove(String id) {
        engine.queries.ask("revoke", name, attempt -> engine.store.revoke(name, id, reason));
    }

    private Optional<Holder.Entry> grant(String id) {
        return grants().filter(entry -> entry.id().equals(id)).findAny();
    }

    private Stream<Holder.Entry> grants() {
        return engine.inspect(name, Integer.MAX_VALUE, 0).holders().stream()
                .flatMap(holder -> Stream.ofNullable(holder.entry()));
    }
}
