package dev.holdfast.redis.store.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.cluster.SlotHash;

/**
 * Where things are kept. The keys of a name all carry a hash tag that puts them in the cluster slot of the bare name,
 * which is where Redisson keeps its lock.
 */
public final class KeyLayout {
    private final String prefix;
    private final String lockPrefix;

    public KeyLayout(String prefix) {
        this.prefix = prefix;
        this.lockPrefix = prefix + "lock:";
    }

    /** Returns the part that all keys of a name end in: {@code {name}}, or {@code {tag}name} if that cannot be. */
    public static String suffix(String name) {
        return name.indexOf('}') < 0 ? "{" + name + "}" : "{" + tagInSlotOf(name) + "}" + name;
    }

    public String lock(String suffix) {
        return lockPrefix + suffix;
    }

    String queue(String suffix) {
        return prefix + "queue:" + suffix;
    }

    String waiters(String suffix) {
        return prefix + "waiters:" + suffix;
    }

    public String mark(String suffix) {
        return prefix + "mark:" + suffix;
    }

    String note(String suffix) {
        return prefix + "note:" + suffix;
    }

    /** Returns a key on which commands can be tried. */
    String probe(String suffix) {
        return prefix + "probe:" + suffix;
    }

    String history() {
        return prefix + "history";
    }

    String notices() {
        return prefix + "notices";
    }

    public String counter() {
        return prefix + "token";
    }

    /** Returns the counter for the names of one slot, on a server where no script may reach beyond that. */
    String counter(int slot) {
        return prefix + "token:{" + SlotTags.tag(slot) + "}";
    }

    public String clientChannel(String clientId) {
        return prefix + "client:" + clientId;
    }

    /** Returns the channel on which Redisson announces the release of a name. */
    public static String redissonChannel(String name) {
        return "redisson_lock__channel:" + redissonSuffix(name);
    }

    /** Returns the channel that our listeners to Redisson's also join, so that a release can tell them from its. */
    public String watchChannel(String name) {
        return prefix + "watch:" + redissonSuffix(name);
    }

    /** Returns the name of a lock key, or an empty string if it is not one. */
    public String nameOf(String lockKey) {
        return nameOf(lockPrefix, lockKey);
    }

    /** The same, for the keys of any kind, which all have this start. */
    public static String nameOf(String start, String key) {
        int close = key.indexOf('}', start.length());
        if (!key.startsWith(start + "{") || close < 0) {
            return "";
        }
        return close == key.length() - 1 ? key.substring(start.length() + 1, close) : key.substring(close + 1);
    }

    private static String redissonSuffix(String name) {
        return name.indexOf('{') < 0 ? "{" + name + "}" : name;
    }

    private static String tagInSlotOf(String name) {
        int open = name.indexOf('{');
        int close = name.indexOf('}', open + 1);
        if (open >= 0 && close > open + 1) {
            return name.substring(open + 1, close);
        }
        return SlotTags.tag(SlotHash.getSlot(name.getBytes(UTF_8)));
    }
}
