package dev.holdfast.torture.deployment;

import dev.holdfast.testkit.redis.RedisServer;
import java.util.List;

/** Tells what an idle Redis may keep from what it may not. */
final class RedisKeys {
    private RedisKeys() {}

    /** Token counters stay for good, and the history, a job's mark and its note until they expire. */
    static List<String> residue(RedisServer master) {
        return master.keys().stream()
                .filter(key -> !key.startsWith("holdfast:token"))
                .filter(key -> !key.matches("holdfast:(history|(mark|note):.*)") || master.integer("PTTL", key) == -1)
                .map(key -> "key " + key)
                .toList();
    }

    static String version(RedisServer server) {
        boolean valkey = String.valueOf(server.command("INFO", "server")).contains("valkey_version:");
        return valkey ? "Valkey " + server.info("valkey_version") : "Redis " + server.info("redis_version");
    }
}
