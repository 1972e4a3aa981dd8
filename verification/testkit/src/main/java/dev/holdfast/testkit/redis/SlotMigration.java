package dev.holdfast.testkit.redis;

import dev.holdfast.testkit.net.Sockets;
import java.util.ArrayList;
import java.util.List;

/** A slot on its way from one master to another, in steps, so that a test can stop half way. */
public final class SlotMigration {
    private final RedisCluster cluster;
    private final int slot;
    private final RedisServer source;
    private final RedisServer target;

    SlotMigration(RedisCluster cluster, int slot, RedisServer source, RedisServer target) {
        this.cluster = cluster;
        this.slot = slot;
        this.source = source;
        this.target = target;
        setSlot(target, "IMPORTING", source);
        setSlot(source, "MIGRATING", target);
    }

    /** Returns the master that the slot leaves. */
    public RedisServer source() {
        return source;
    }

    /** Returns the master that the slot goes to. */
    public RedisServer target() {
        return target;
    }

    /** Returns the slot's keys that are still on the source, sorted. */
    public List<String> keysLeft() {
        return source.strings("CLUSTER", "GETKEYSINSLOT", Integer.toString(slot), "100000").stream()
                .sorted()
                .toList();
    }

    /** Moves one key, if it still exists. */
    public void moveKey(String key) {
        String port = Integer.toString(cluster.announcedPort(target));
        List<String> words = new ArrayList<>(List.of("MIGRATE", Sockets.HOST, port, key, "0", "9000"));
        if (!cluster.settings.password.isEmpty()) {
            words.addAll(List.of("AUTH", cluster.settings.password));
        }
        source.command(words.toArray(String[]::new));
    }

    /** Moves every key. The source still owns the slot, and answers {@code ASK}. */
    public void moveAllKeys() {
        for (List<String> keys = keysLeft(); !keys.isEmpty(); keys = keysLeft()) {
            keys.forEach(this::moveKey);
        }
    }

    /** Moves what is left, gives the slot to the target, and waits until every running node knows. */
    public void finish() {
        moveAllKeys();
        setSlot(target, "NODE", target);
        setSlot(source, "NODE", target);
        cluster.masters().forEach(master -> setSlot(master, "NODE", target));
        cluster.await(
                "slot " + slot + " has moved",
                () -> cluster.running().allMatch(node -> cluster.believes(node, slot, target)));
        // A node that has not heard of the new epoch would take the slot back with an older one, and lose its keys.
        cluster.await(
                "the nodes agree on the epoch",
                () -> cluster.running()
                                .flatMap(node -> String.valueOf(node.command("CLUSTER", "INFO"))
                                        .lines())
                                .filter(line -> line.startsWith("cluster_current_epoch:"))
                                .distinct()
                                .count()
                        == 1);
    }

    private void setSlot(RedisServer node, String state, RedisServer other) {
        node.command("CLUSTER", "SETSLOT", Integer.toString(slot), state, cluster.idOf(other));
    }
}
