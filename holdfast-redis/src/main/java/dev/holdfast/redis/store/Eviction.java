package dev.holdfast.redis.store;

import java.util.Optional;

/** Reads from {@code INFO memory} whether a server may remove a held lock to make room. */
final class Eviction {

    private Eviction() {}

    /** Returns the eviction policy, if it is one that removes keys and the server has a limit that sets it off. */
    static Optional<String> policyAtRisk(String info) {
        boolean unlimited = field(info, "maxmemory").filter("0"::equals).isPresent();
        return field(info, "maxmemory_policy").filter(policy -> !unlimited && !policy.equals("noeviction"));
    }

    private static Optional<String> field(String info, String name) {
        return info.lines()
                .filter(line -> line.startsWith(name + ":"))
                .map(line -> line.substring(name.length() + 1).strip())
                .findFirst();
    }
}
