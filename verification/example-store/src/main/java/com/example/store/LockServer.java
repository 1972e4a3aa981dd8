package com.example.store;

import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Stands in for a database: two tables, keyed by request id, and one transaction for each method. */
final class LockServer {
    private static final long PLACE_MILLIS = 1500;
    private static final long RETRY_MILLIS = 500;

    record Grant(String name, Holder.Entry entry, long expires) {}

    record Waiter(Request request, long ticket, Store.Listener listener, long expires) {}

    final Map<String, Grant> grants = new HashMap<>();
    final Map<String, Waiter> waiters = new HashMap<>();
    private long lastToken;
    private long lastTicket;

    synchronized Answer acquire(Request request, Store.Listener listener) {
        String id = request.id();
        // A repeat of a request that was granted gets the same grant.
        if (renew(id, request.leaseMillis())) {
            return new Answer.Granted(grants.get(id).entry().token(), 0, false);
        }
        Waiter earlier = waiters.remove(id);
        long ticket = earlier != null ? earlier.ticket() : request.ticket() > 0 ? request.ticket() : ++lastTicket;
        boolean downgrade = request.beside() != null && grants.containsKey(request.beside());
        if (downgrade || fits(request, ticket)) {
            var entry = new Holder.Entry(id, request.claimant(), request.share(), ++lastToken, 0, Instant.now());
            grants.put(id, new Grant(request.name(), entry, now() + request.leaseMillis()));
            return new Answer.Granted(entry.token(), 0, false);
        }
        if (request.queue()) {
            waiters.put(id, new Waiter(request, ticket, listener, now() + PLACE_MILLIS));
        }
        Holder holder = holders(request.name())
                .map(grant -> new Holder(grant.entry(), Optional.of(Duration.ofMillis(grant.expires() - now()))))
                .findAny()
                .orElse(null);
        return new Answer.Refused(holder, request.queue() ? ticket : 0, RETRY_MILLIS);
    }

    synchronized boolean renew(String id, long leaseMillis) {
        dropExpired();
        Grant grant = grants.get(id);
        if (grant != null) {
            grants.put(id, new Grant(grant.name(), grant.entry(), Math.max(grant.expires(), now() + leaseMillis)));
        }
        return grant != null;
    }

    synchronized boolean release(String id) {
        dropExpired();
        waiters.remove(id);
        return grants.remove(id) != null;
    }

    /** Returns the waiters that would be granted if they asked now. */
    synchronized List<Waiter> nextInLine(String name) {
        List<Waiter> queue = queue(name).toList();
        List<Share> wanted = queue.stream().map(next -> next.request().share()).toList();
        return queue.subList(0, held(name).admits(wanted));
    }

    synchronized void dropExpired() {
        grants.values().removeIf(grant -> grant.expires() < now());
        waiters.values().removeIf(waiter -> waiter.expires() < now());
    }

    private boolean fits(Request request, long ticket) {
        Share taken = queue(request.name())
                .filter(waiter -> waiter.ticket() < ticket)
                .map(waiter -> waiter.request().share())
                .reduce(held(request.name()), Share::plus);
        if (request.share().disagreesWith(taken)) {
            throw request.share().wrongSize(taken.size());
        }
        return request.share().fitsBeside(taken);
    }

    private Share held(String name) {
        return holders(name).map(grant -> grant.entry().share()).reduce(Share.NONE, Share::plus);
    }

    private Stream<Grant> holders(String name) {
        return grants.values().stream().filter(grant -> grant.name().equals(name));
    }

    private Stream<Waiter> queue(String name) {
        return waiters.values().stream()
                .filter(waiter -> waiter.request().name().equals(name))
                .sorted(Comparator.comparingLong(Waiter::ticket));
    }

    private static long now() {
        return System.nanoTime() / 1_000_000;
    }
}
