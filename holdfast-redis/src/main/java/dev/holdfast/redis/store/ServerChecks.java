package dev.holdfast.redis.store;

import dev.holdfast.ConfigurationException;
import dev.holdfast.redis.store.config.RedisSettings;
import dev.holdfast.redis.store.pipeline.RedisNode;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.DiagnosableStore.Finding.Level;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Judges whether a master is fit for locks, by what {@code INFO} says of it. */
final class ServerChecks {
    private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.(\\d{1,4}).*");

    private final String info;
    private final Map<String, String> fields = new LinkedHashMap<>();

    ServerChecks(String info) {
        this.info = info;
        info.lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> fields.put(pair[0], pair[1]));
    }

    /** Examines every master. What all of them share is said once, and the rest names its servers. */
    static CompletableFuture<List<Finding>> examine(
            List<RedisNode> masters, RedisSettings settings, boolean listening) {
        List<CompletableFuture<List<Finding>>> reports = masters.stream()
                .map(master -> examine(master, settings, listening))
                .toList();
        return CompletableFuture.allOf(reports.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> {
                    Map<Finding, List<String>> servers = new LinkedHashMap<>();
                    for (int i = 0; i < masters.size(); i++) {
                        for (Finding finding : reports.get(i).join()) {
                            servers.computeIfAbsent(finding, f -> new ArrayList<>())
                                    .add(masters.get(i).address().toString());
                        }
                    }
                    List<Finding> all = new ArrayList<>();
                    servers.forEach((finding, where) -> {
                        String text = (where.size() == masters.size() ? "" : String.join(", ", where) + ": ")
                                + finding.text();
                        all.add(new Finding(finding.topic(), finding.level(), text, finding.fix()));
                    });
                    return all;
                });
    }

    private static CompletableFuture<List<Finding>> examine(
            RedisNode master, RedisSettings settings, boolean listening) {
        // Nobody listens on this channel.
        CompletableFuture<Finding> wakeUps = master.command("PUBLISH", settings.prefix() + "client:doctor", "")
                .handle((reply, failure) -> wakeUps(listening && failure == null, settings.prefix()));
        CompletableFuture<List<Object>> fsync =
                master.command("CONFIG", "GET", "*appendfsync*").exceptionally(failure -> List.of());
        return master.command("INFO")
                .thenCombine(fsync, (reply, config) -> {
                    ServerChecks doctor = new ServerChecks(String.valueOf(reply.get(0)));
                    return List.of(
                            doctor.version(),
                            doctor.eviction(),
                            doctor.persistence(
                                    setting(config, "appendfsync"),
                                    setting(config, "no-appendfsync-on-rewrite").equals("yes")),
                            doctor.replicas(settings.replicas()));
                })
                .exceptionally(failure -> List.of(silent(failure)))
                .thenCombine(wakeUps, (findings, more) -> {
                    List<Finding> all = new ArrayList<>(findings);
                    if (!findings.get(0).topic().equals("connection")) {
                        all.add(0, more);
                    }
                    return all;
                });
    }

    private static String setting(List<Object> config, String name) {
        int at = config.indexOf(name);
        return at < 0 || at + 1 == config.size() ? "" : String.valueOf(config.get(at + 1));
    }

    private static Finding wakeUps(boolean work, String prefix) {
        return work
                ? ok("permissions", "A test message arrived, so waiters are woken at once.")
                : new Finding(
                        "permissions",
                        Level.WARNING,
                        "Pub/sub does not work for this user, so waiters poll and a revoked holder is told late.",
                        "Allow +publish, +subscribe and the channels " + Text.quote(prefix + "*")
                                + ", and check that no proxy drops messages.");
    }

    private static Finding silent(Throwable failure) {
        Throwable cause = Futures.unwrap(failure);
        return cause instanceof ConfigurationException
                ? new Finding(
                        "settings",
                        Level.UNKNOWN,
                        "INFO is forbidden, so the version, eviction, persistence and replicas are unknown.",
                        "Allow +info, or check by hand that maxmemory-policy is noeviction.")
                : new Finding(
                        "connection",
                        Level.PROBLEM,
                        String.valueOf(cause.getMessage()),
                        "Bring this master back, or fail it over. Its locks cannot be taken or renewed.");
    }

    Finding version() {
        if (!field("valkey_version").isEmpty()) {
            return ok("version", "Valkey " + field("valkey_version") + ".");
        }
        Matcher version = VERSION.matcher(field("redis_version"));
        if (!version.matches()) {
            return unknown("version", "that it is Redis 6.0 or later");
        }
        return Integer.parseInt(version.group(1)) * 10_000 + Integer.parseInt(version.group(2)) >= 60_000
                ? ok("version", "Redis " + version.group() + ".")
                : new Finding(
                        "version",
                        Level.PROBLEM,
                        "Redis " + version.group() + " is too old.",
                        "Upgrade to 6.0 or later.");
    }

    /** Returns the eviction policy, if it is one that removes keys and the server has a limit that sets it off. */
    Optional<String> policyAtRisk() {
        String policy = field("maxmemory_policy");
        return policy.isEmpty()
                        || policy.equals("noeviction")
                        || field("maxmemory").equals("0")
                ? Optional.empty()
                : Optional.of(policy);
    }

    Finding eviction() {
        String policy = field("maxmemory_policy");
        if (policy.isEmpty()) {
            return unknown("eviction", "that maxmemory-policy is noeviction");
        }
        if (!policy.equals("noeviction")) {
            boolean atRisk = policyAtRisk().isPresent();
            return new Finding(
                    "eviction",
                    atRisk ? Level.PROBLEM : Level.WARNING,
                    "The policy " + policy + " can remove a held lock" + (atRisk ? "." : ", once maxmemory is set."),
                    "Set maxmemory-policy noeviction, or keep locks on a server that is not a cache.");
        }
        return number("maxmemory") > 0 && number("used_memory") > number("maxmemory") / 10 * 9
                ? new Finding(
                        "eviction",
                        Level.WARNING,
                        "Over 90% of maxmemory is used. At the limit, new locks fail.",
                        "Raise maxmemory, or remove data.")
                : ok("eviction", "The policy is noeviction.");
    }

    /** Takes the value of {@code appendfsync}, which is empty if the server would not say. */
    Finding persistence(String fsync, boolean pausedByRewrites) {
        if (field("aof_last_write_status").equals("err")
                || field("rdb_last_bgsave_status").equals("err")) {
            return new Finding(
                    "persistence",
                    Level.PROBLEM,
                    "The last write to disk failed, so Redis may refuse locks.",
                    "Check the server's log, and its disk's space and permissions.");
        }
        if (field("aof_enabled").isEmpty() || (number("aof_enabled") == 1 && fsync.isEmpty())) {
            return unknown("persistence", "that appendonly is yes and appendfsync is always");
        }
        if (number("aof_enabled") == 1 && fsync.equals("always")) {
            return pausedByRewrites
                    ? new Finding(
                            "persistence",
                            Level.WARNING,
                            "With no-appendfsync-on-rewrite, a crash of the machine during a rewrite or a snapshot"
                                    + " forgets the latest grants.",
                            "Check fencing tokens, or set no-appendfsync-on-rewrite no.")
                    : ok("persistence", "Every grant is on disk before it is confirmed.");
        }
        return new Finding(
                "persistence",
                Level.WARNING,
                number("aof_enabled") == 1
                        ? "With appendfsync " + fsync + ", a crash of the machine forgets the latest grants."
                        : "A restart forgets held locks, so a second holder can start before the first is told.",
                "Check fencing tokens, or set appendonly yes and appendfsync always, or delay restarts by one lease.");
    }

    boolean isReplica() {
        return field("role").equals("slave");
    }

    /** Takes how many replicas the URI wants to confirm each grant. */
    Finding replicas(int required) {
        if (isReplica()) {
            return new Finding("replicas", Level.PROBLEM, "This server is a replica.", "Connect to its master.");
        }
        if (field("connected_slaves").isEmpty()) {
            return unknown("replicas", "whether it can fail over to a replica");
        }
        long online = info.lines()
                .filter(line -> line.matches("slave\\d+:.*state=online.*"))
                .count();
        String count = "Replicas online: " + online + ".";
        if (online < required) {
            return new Finding(
                    "replicas",
                    Level.PROBLEM,
                    count + " Each grant needs " + required + ".",
                    "Bring replicas back, or lower ?replicas= in the URI.");
        }
        if (required > 0) {
            return ok("replicas", count + " Each grant is confirmed by " + required + ".");
        }
        return online == 0
                ? ok("replicas", "There are none. No failover can lose a lock, and none can be taken while it is down.")
                : new Finding(
                        "replicas",
                        Level.WARNING,
                        count + " Grants do not wait for them, so a failover can lose one.",
                        "Check fencing tokens, or add ?replicas=" + online + " to every client's URI.");
    }

    private String field(String name) {
        return fields.getOrDefault(name, "");
    }

    private long number(String name) {
        return field(name).matches("\\d{1,18}") ? Long.parseLong(field(name)) : 0;
    }

    private static Finding ok(String topic, String text) {
        return new Finding(topic, Level.OK, text, "");
    }

    private static Finding unknown(String topic, String what) {
        return new Finding(topic, Level.UNKNOWN, "The server does not say.", "Check with its provider " + what + ".");
    }
}
