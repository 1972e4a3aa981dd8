package dev.holdfast.redis.store;

import dev.holdfast.ConfigurationException;
import dev.holdfast.redis.store.config.RedisSettings;
import dev.holdfast.redis.store.connection.ErrorTranslator;
import dev.holdfast.redis.store.pipeline.RedisNode;
import dev.holdfast.redis.store.protocol.ScriptOperations;
import dev.holdfast.redis.store.protocol.SlotTags;
import dev.holdfast.redis.store.topology.StartupWait;
import dev.holdfast.redis.store.topology.Topology;
import dev.holdfast.util.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tries the masters as a client starts, so that whatever is wrong shows now and not at the first lock. */
final class StartupCheck {
    private static final Logger log = LoggerFactory.getLogger(StartupCheck.class);

    private final RedisSettings settings;
    private final Topology topology;
    private final ScriptOperations operations;
    private final Function<String, CompletableFuture<?>> inspect;
    private final Set<String> warnings = ConcurrentHashMap.newKeySet();

    /** {@code inspect} runs the script on a name, and changes nothing. */
    StartupCheck(
            RedisSettings settings,
            Topology topology,
            ScriptOperations operations,
            Function<String, CompletableFuture<?>> inspect) {
        this.settings = settings;
        this.topology = topology;
        this.operations = operations;
        this.inspect = inspect;
    }

    /** Returns names that nobody locks, and that this master has: one for each shard behind it, as far as is known. */
    static List<String> namesOn(RedisNode master, Topology topology, RedisSettings settings) {
        // Under the prefix, because in Redisson mode the name is a key too.
        String name = settings.prefix() + "probe";
        List<Integer> slots = topology.sampleSlots(master);
        return slots.isEmpty()
                ? List.of(name)
                : slots.stream()
                        .map(slot -> name + "{" + SlotTags.tag(slot) + "}")
                        .toList();
    }

    /** Blocks until one master has passed: a dead shard must not keep a client from the others. */
    void run() {
        if (topology.isSharded()) {
            checkPrefix();
        }
        StartupWait.first(topology.masters().stream().map(this::check).toList());
    }

    /** Refuses a prefix that would scatter the keys of one name. A whole tag in it only puts all names in one slot. */
    private void checkPrefix() {
        String prefix = settings.prefix();
        int open = prefix.indexOf('{');
        if (open >= 0 && (settings.redisson() || prefix.indexOf('}', open) <= open + 1)) {
            throw new ConfigurationException("The prefix " + Text.quote(prefix) + " has a brace that puts the keys of"
                    + " one lock in different slots. Choose a prefix without braces.");
        }
    }

    private CompletableFuture<RedisNode> check(RedisNode master) {
        List<String> names = namesOn(master, topology, settings);
        CompletableFuture<Map<String, String>> probed = topology.submit(operations.probe(names.get(0)));
        CompletableFuture<Void> inspected =
                CompletableFuture.allOf(names.stream().map(inspect).toArray(CompletableFuture<?>[]::new));
        return probed.thenAccept(errors -> checkCommands(master, errors))
                .thenCompose(allowed -> inspected)
                .thenCompose(ran -> settings.replicas() > 0
                        ? master.command("WAIT", "0", "1")
                        : CompletableFuture.completedFuture(List.of()))
                .thenCompose(allowed -> master.command("INFO").handle((info, forbidden) -> {
                    if (forbidden == null && !info.isEmpty()) {
                        checkInfo(master, new ServerChecks(String.valueOf(info.get(0))));
                    }
                    return master;
                }));
    }

    /** Takes the errors of the scripts' commands. Other errors than these, as at maxmemory, may pass. */
    private void checkCommands(RedisNode master, Map<String, String> errors) {
        if (errors.values().stream().anyMatch(error -> error.contains("READONLY"))) {
            refuseReplica(master);
        }
        List<String> missing = errors.entrySet().stream()
                .filter(error -> !error.getKey().endsWith("PUBLISH") && ErrorTranslator.isRefusal(error.getValue()))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        if (!missing.isEmpty()) {
            throw new ConfigurationException("Redis at " + master.address() + " lacks or forbids "
                    + String.join(", ", missing) + ", which the lock scripts run. Allow that in this user's ACL, and"
                    + " check for rename-command.");
        }
        // Before Redis 7 there is no SPUBLISH, and Redisson does not expect it.
        boolean mute = ErrorTranslator.isRefusal(errors.getOrDefault("PUBLISH", ""))
                || (ErrorTranslator.isRefusal(errors.getOrDefault("SPUBLISH", ""))
                        && !errors.getOrDefault("SPUBLISH", "").contains("Unknown"));
        if (mute && warnings.add("Redisson")) {
            log.warn(
                    "Redis at {} refuses to publish to Redisson's channels, so its waiters may sleep for a whole lease."
                            + " Allow PUBLISH, in a cluster also SPUBLISH, and redisson_lock__channel:*.",
                    master.address());
        }
    }

    private void checkInfo(RedisNode master, ServerChecks checks) {
        // One that takes writes would grant locks that nobody else sees.
        if (checks.isReplica()) {
            refuseReplica(master);
        }
        checks.policyAtRisk()
                .filter(policy -> warnings.add("eviction"))
                .ifPresent(policy -> log.warn(
                        "Redis at {} has the eviction policy {}, which can remove a held lock when memory is short."
                                + " Set maxmemory-policy to noeviction.",
                        master.address(),
                        Text.quote(policy)));
    }

    /** With Sentinels or in a cluster it is a failover under way, which the client follows. */
    private void refuseReplica(RedisNode server) {
        if (settings.layout() == RedisSettings.Layout.SINGLE) {
            throw new ConfigurationException("Redis at " + server.address() + " is a replica, which cannot keep locks."
                    + " Connect to its master: on a hosted service, the primary endpoint.");
        }
    }
}
