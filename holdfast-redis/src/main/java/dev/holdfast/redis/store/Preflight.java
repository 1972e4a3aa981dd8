package dev.holdfast.redis.store;

import dev.holdfast.ConfigurationException;
import dev.holdfast.util.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tries the masters as a client starts, so that whatever is wrong shows now and not at the first lock. */
final class Preflight {
    private static final Logger log = LoggerFactory.getLogger(Preflight.class);

    private final RedisSettings settings;
    private final Topology topology;
    private final Function<String, CompletableFuture<?>> inspect;
    private final AtomicBoolean warned = new AtomicBoolean();

    /** {@code inspect} runs the script on a name, and changes nothing. */
    Preflight(RedisSettings settings, Topology topology, Function<String, CompletableFuture<?>> inspect) {
        this.settings = settings;
        this.topology = topology;
        this.inspect = inspect;
    }

    /** Blocks until one master has passed: a dead shard must not keep a client from the others. */
    void run() {
        if (topology.isSharded()) {
            checkPrefix();
        }
        Startup.first(topology.masters().stream().map(this::check).toList());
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

    private CompletableFuture<Node> check(Node master) {
        // Under the prefix, because in Redisson mode the name is a key too.
        String name = settings.prefix() + "probe";
        List<String> names = new ArrayList<>();
        topology.sampleSlots(master).forEach(slot -> names.add(name + "{" + Slots.tag(slot) + "}"));
        if (names.isEmpty()) {
            names.add(name);
        }
        return CompletableFuture.allOf(names.stream().map(inspect).toArray(CompletableFuture<?>[]::new))
                .thenCompose(ran -> settings.replicas() > 0
                        ? master.command("WAIT", "0", "1")
                        : CompletableFuture.completedFuture(List.of()))
                .thenCompose(allowed -> master.command("INFO", "memory").handle((info, forbidden) -> {
                    if (forbidden == null && !info.isEmpty()) {
                        new Doctor(String.valueOf(info.get(0)))
                                .policyAtRisk()
                                .ifPresent(policy -> warn(master, policy));
                    }
                    return master;
                }));
    }

    private void warn(Node master, String policy) {
        if (!warned.getAndSet(true)) {
            log.warn(
                    "Redis at {} has the eviction policy {}, which can remove a held lock when memory is short."
                            + " Set maxmemory-policy to noeviction.",
                    master.address(),
                    Text.quote(policy));
        }
    }
}
