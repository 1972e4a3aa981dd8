package dev.holdfast.redis.store.protocol;

import dev.holdfast.LockMode;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.util.Fields;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The store's operations in the terms of the scripts. The first key of each decides where it runs. */
public final class ScriptOperations {
    /** How long the scripts keep a place after its request. */
    static final long PLACE_MILLIS = 1500;

    private final KeyLayout keys;
    private final boolean redisson;

    public ScriptOperations(KeyLayout keys, boolean redisson) {
        this.keys = keys;
        this.redisson = redisson;
    }

    /** Reads the reply to {@link #acquire}. It asks for a repeat within {@code maxRetryMillis}. */
    public static Answer answer(Request request, Object reply, long maxRetryMillis) {
        if (reply instanceof Long token) {
            return new Answer.Granted(token, 0, false);
        }
        List<?> parts = (List<?>) reply;
        if (parts.get(0).equals("granted")) {
            return new Answer.Granted((Long) parts.get(1), Math.toIntExact((Long) parts.get(2)), isOne(parts.get(3)));
        }
        if (parts.get(0).equals("size")) {
            throw request.share().wrongSize(Math.toIntExact((Long) parts.get(1)));
        }
        List<Holder> holders = RecordParser.holders(parts.subList(4, parts.size()));
        return new Answer.Refused(
                holders.isEmpty() ? null : holders.get(0),
                (Long) parts.get(1),
                Math.min((Long) parts.get(2), maxRetryMillis));
    }

    /** Tells whether the reply to {@link #acquire} is a refusal that Redisson's release would end. */
    public static boolean waitsForRedisson(Object reply) {
        return reply instanceof List<?> parts && parts.get(0).equals("busy") && isOne(parts.get(3));
    }

    /**
     * Returns the operation for a request.
     *
     * @param heartbeat the ticket from which it keeps this client's places alive, or zero
     * @param direct whether a release may grant it unasked
     */
    public Operation<Answer> acquire(
            Request request, long heartbeat, boolean direct, Function<Object, Answer> decoder) {
        String lease = Long.toString(request.leaseMillis());
        String claimant = request.claimant().encode();
        String queue = request.queue() ? howToQueue(request, heartbeat, direct) : "0";
        String ticket = Long.toString(request.ticket());
        String spare = Integer.toString(request.spareTokens());
        String beside = request.beside();
        RespArguments arguments = request.share().mode() == LockMode.EXCLUSIVE
                ? new RespArguments("acquire", request.id(), lease, claimant, queue, ticket, spare)
                : new RespArguments(
                        "acquire-as",
                        request.id(),
                        lease,
                        claimant,
                        queue,
                        ticket,
                        spare,
                        request.share().toString(),
                        beside == null ? "" : beside);
        return new Operation<>(allKeys(request.name()), arguments, decoder);
    }

    public Operation<Boolean> renew(Renewal renewal) {
        Renewal.Successor next = renewal.successor();
        RespArguments arguments = next == null
                ? new RespArguments(renewal.id())
                : new RespArguments(
                        "renew-as",
                        renewal.id(),
                        Long.toString(renewal.leaseMillis()),
                        Long.toString(next.token()),
                        Long.toString(next.heldMillis()),
                        next.claimant().encode());
        Operation<Boolean> operation =
                new Operation<>(lockKeys(renewal.name()), arguments, renewal.leaseMillis(), ScriptOperations::isOne);
        operation.joinsRun = next == null;
        return operation;
    }

    public Operation<Boolean> release(String name, String id, boolean direct) {
        Operation<Boolean> operation = new Operation<>(
                allKeys(name), new RespArguments(direct ? "hand-on" : "release", id), ScriptOperations::isOne);
        operation.handsOn = direct;
        return operation;
    }

    public Operation<Boolean> revoke(String name, String id, String reason) {
        return new Operation<>(
                allKeys(name), new RespArguments("revoke", id, Fields.escape(reason)), ScriptOperations::isOne);
    }

    public Operation<Boolean> recall(String name, String id, long token, String reason) {
        return admin(
                "recall",
                new RespArguments(lock(name)),
                ScriptOperations::isOne,
                id,
                Long.toString(token),
                Fields.escape(reason));
    }

    public Operation<Occupancy> inspect(String name, int holders, int places) {
        if (places == 0) {
            return holders(lockKeys(name), holders);
        }
        String suffix = KeyLayout.suffix(name);
        RespArguments all = redisson
                ? new RespArguments(keys.lock(suffix), keys.queue(suffix), keys.waiters(suffix), name)
                : allKeys(name);
        Function<Object, Occupancy> decoder = reply -> {
            List<?> parts = (List<?>) reply;
            long now = (Long) ((List<?>) parts.get(1)).get(2);
            return new Occupancy(
                    readHolders(parts.get(1), holders), RecordParser.places(parts.subList(2, parts.size()), now));
        };
        return admin("inspect", all, decoder, fieldsFor(holders), Integer.toString(places - 1));
    }

    public Operation<Occupancy> holders(RespArguments lockKeys, int limit) {
        return admin(
                "holders", lockKeys, reply -> new Occupancy(readHolders(reply, limit), List.of()), fieldsFor(limit));
    }

    public Operation<HolderPage> holderPage(String name, String cursor) {
        Function<Object, HolderPage> decoder = reply -> {
            List<?> parts = (List<?>) reply;
            return new HolderPage((String) parts.get(1), readHolders(parts.get(2), Integer.MAX_VALUE));
        };
        return admin("page", new RespArguments(lock(name)), decoder, cursor, Integer.toString(HolderPage.SIZE));
    }

    /** Renews a lock without its shadow, or a shadow alone. */
    public Operation<Boolean> renewKey(String key, Renewal renewal) {
        return admin("renew", new RespArguments(key), ScriptOperations::isOne, argumentsOf(renewal));
    }

    /** Removes a grant and touches no other key. */
    public Operation<Boolean> drop(String lockKey, String id, @Nullable String reason) {
        return reason == null
                ? admin("drop", new RespArguments(lockKey), ScriptOperations::isOne, id)
                : admin("drop", new RespArguments(lockKey), ScriptOperations::isOne, id, Fields.escape(reason));
    }

    public Operation<Boolean> dropShadow(String name, String id) {
        return admin("dropShadow", new RespArguments(name), ScriptOperations::isOne, id);
    }

    public Operation<Boolean> releaseAfter(Renewal last) {
        return admin("releaseAfter", lockKeys(last.name()), ScriptOperations::isOne, argumentsOf(last));
    }

    public Operation<Optional<Mark>> mark(String name) {
        String suffix = KeyLayout.suffix(name);
        return admin("mark", new RespArguments(keys.mark(suffix), keys.note(suffix)), reply -> {
            List<?> parts = (List<?>) reply;
            return parts.size() == 1
                    ? Optional.empty()
                    : Optional.of(new Mark((Long) parts.get(1), (String) parts.get(3), (Long) parts.get(2)));
        });
    }

    public Operation<Boolean> setMark(String name, String id, Mark mark, boolean onlyRaise) {
        String suffix = KeyLayout.suffix(name);
        return admin(
                "setMark",
                new RespArguments(keys.lock(suffix), keys.mark(suffix), keys.note(suffix)),
                ScriptOperations::isOne,
                id,
                Long.toString(mark.value()),
                mark.note(),
                Long.toString(mark.keepMillis()),
                onlyRaise ? "1" : "0");
    }

    public Operation<Boolean> post(String clientId, String notice) {
        return admin("post", new RespArguments(keys.notices()), ScriptOperations::isOne, clientId, notice);
    }

    public Operation<Map<String, String>> notices() {
        return admin("notices", new RespArguments(keys.notices()), ScriptOperations::pairs);
    }

    /** Sends a client a message about a name, and tells whether the server allowed that. */
    public Operation<Boolean> echo(String name, String clientId) {
        return admin("echo", new RespArguments(lock(name)), ScriptOperations::isOne, clientId);
    }

    /** Tries every command of the scripts on the master of a name, and returns the errors by command. */
    public Operation<Map<String, String>> probe(String name) {
        String key = keys.probe(KeyLayout.suffix(name));
        return admin("probe", new RespArguments(key), ScriptOperations::pairs, KeyLayout.redissonChannel(key));
    }

    private static String[] argumentsOf(Renewal renewal) {
        String lease = Long.toString(renewal.leaseMillis());
        Renewal.Successor next = renewal.successor();
        return next == null
                ? new String[] {renewal.id(), lease}
                : new String[] {
                    renewal.id(),
                    lease,
                    Long.toString(next.token()),
                    Long.toString(next.heldMillis()),
                    next.claimant().encode()
                };
    }

    private static String howToQueue(Request request, long heartbeat, boolean direct) {
        Request.HandOff terms = request.handOff();
        // Such a grant lasts as long as the place would have, which must not be longer than the lease.
        if (direct
                && terms != null
                && request.share().equals(Share.EXCLUSIVE)
                && request.leaseMillis() >= PLACE_MILLIS) {
            return "1 " + heartbeat + "|" + terms.attempt() + " " + terms.spareTokens();
        }
        return heartbeat == 0 ? "1" : "1 " + heartbeat;
    }

    private static Map<String, String> pairs(Object reply) {
        List<?> parts = (List<?>) reply;
        Map<String, String> pairs = new HashMap<>();
        for (int i = 1; i < parts.size(); i += 2) {
            pairs.put((String) parts.get(i), (String) parts.get(i + 1));
        }
        return pairs;
    }

    static <T> Operation<T> admin(String verb, RespArguments keys, Function<Object, T> decoder, String... arguments) {
        Stream<String> head =
                Stream.of("admin", verb, Integer.toString(keys.count()), Integer.toString(arguments.length));
        return new Operation<>(
                keys,
                new RespArguments(Stream.concat(head, Stream.of(arguments)).toArray(String[]::new)),
                decoder);
    }

    private static List<Holder> readHolders(Object reply, int limit) {
        List<?> parts = (List<?>) reply;
        return RecordParser.holders(parts.subList(1, parts.size())).stream()
                .limit(limit)
                .toList();
    }

    /** One may be the summary, and a lone field reads as an exclusive grant. */
    private static String fieldsFor(int holders) {
        return Long.toString(Math.max(holders + 1L, 2));
    }

    private String lock(String name) {
        return keys.lock(KeyLayout.suffix(name));
    }

    private RespArguments lockKeys(String name) {
        return redisson ? new RespArguments(lock(name), name) : new RespArguments(lock(name));
    }

    private RespArguments allKeys(String name) {
        String suffix = KeyLayout.suffix(name);
        return redisson
                ? new RespArguments(keys.lock(suffix), name, keys.queue(suffix), keys.waiters(suffix))
                : new RespArguments(keys.lock(suffix), keys.queue(suffix), keys.waiters(suffix));
    }

    private static boolean isOne(Object reply) {
        return (Long) reply == 1;
    }
}
