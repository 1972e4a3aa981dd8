package dev.holdfast.testkit.redis;

import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.net.Sockets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A Redis Cluster, by default of three masters with no replicas. Shards go on serving while another is down. A dead
 * master is replaced only if most masters are left, so that takes at least three.
 */
public final class RedisCluster extends RedisGroup {
    private static final int SLOTS = 16_384;
    private static final int BUS_PORT_OFFSET = 10_000;
    // Where a message on the cluster bus names its sender.
    private static final int SENDER_OFFSET = 40;

    private final Map<RedisServer, String> ids = new HashMap<>();
    private final Map<RedisServer, FaultProxy> buses = new HashMap<>();

    private RedisCluster(Builder builder) {
        super(builder);
    }

    /** Starts a cluster with the default settings. */
    public static RedisCluster start() {
        return builder().start();
    }

    /** Prepares a cluster with other settings. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns {@code redis-cluster://…} with every node. It has a query only under TLS. */
    @Override
    public String uri() {
        return uri("cluster", nodes());
    }

    /** Returns the nodes as {@code host:port,host:port}, for a URI of the test's own. */
    public String addresses() {
        return addresses(nodes());
    }

    /** Returns the running nodes that take themselves for masters. */
    public List<RedisServer> masters() {
        return running().filter(RedisGroup::isMaster).toList();
    }

    /** Returns the slot of a key. */
    public int slotOf(String key) {
        return (int) running().findFirst().orElseThrow().integer("CLUSTER", "KEYSLOT", key);
    }

    /** Returns the master of a key's slot, running or not, by the newest word of any running node. */
    public RedisServer masterOf(String key) {
        int slot = slotOf(key);
        return running()
                .flatMap(node -> ClusterView.of(node).owner(slot).stream())
                .max(Comparator.comparingLong(ClusterView.Member::epoch))
                .map(owner -> nodeWithId(owner.id()))
                .orElseThrow(() -> new IllegalStateException("Nobody serves slot " + slot));
    }

    /** Returns the running replicas of a master. */
    public List<RedisServer> replicasOf(RedisServer master) {
        return running()
                .filter(node -> ClusterView.of(node).myself().masterId().equals(idOf(master)))
                .toList();
    }

    /** Has a key's master hand over to its replica, which loses no write. Returns the new master. */
    public RedisServer failover(String key) {
        return promote(key, "CLUSTER", "FAILOVER");
    }

    /** Has a replica take over from a key's master at once, with whatever it has received. Returns the new master. */
    public RedisServer takeOver(String key) {
        return promote(key, "CLUSTER", "FAILOVER", "TAKEOVER");
    }

    /** Kills a key's master and returns it, without waiting for the next one. */
    public RedisServer killMasterOf(String key) {
        RedisServer master = masterOf(key);
        master.stop();
        return master;
    }

    /** Waits until every running node but {@code old} names the same other master for a key, and returns that. */
    public RedisServer awaitMasterOtherThan(RedisServer old, String key) {
        int slot = slotOf(key);
        await("slot " + slot + " has a new master", () -> hasReplaced(old, key, slot));
        return masterOf(key);
    }

    /** Marks a key's slot as on its way to another master, and moves nothing yet. */
    public SlotMigration beginMigration(String key) {
        RedisServer source = masterOf(key);
        return beginMigration(
                key,
                masters().stream()
                        .filter(node -> !node.equals(source))
                        .findFirst()
                        .orElseThrow());
    }

    /** Marks a key's slot as on its way to this master, and moves nothing yet. */
    public SlotMigration beginMigration(String key, RedisServer target) {
        return new SlotMigration(this, slotOf(key), masterOf(key), target);
    }

    @Override
    public void isolate(RedisServer node) {
        super.isolate(node);
        String id = idOf(node);
        buses.forEach((owner, bus) ->
                bus.silenceConnectionsOpenedWith(first -> owner.equals(node) || first.startsWith(id, SENDER_OFFSET)));
    }

    @Override
    boolean settle() {
        List<ClusterView> views = nodes().stream().map(ClusterView::of).toList();
        return views.stream().allMatch(this::isComplete)
                && views.stream().map(ClusterView::layout).distinct().count() == 1
                && nodes().stream().allMatch(RedisCluster::isUp)
                && views.get(0).members().stream()
                        .filter(member -> member.flags().contains("slave"))
                        .allMatch(replica -> follows(nodeWithId(replica.id()), nodeWithId(replica.masterId())));
    }

    String idOf(RedisServer node) {
        return ids.getOrDefault(node, "");
    }

    boolean believes(RedisServer node, int slot, RedisServer master) {
        return ClusterView.of(node)
                .owner(slot)
                .filter(owner -> owner.id().equals(idOf(master)))
                .isPresent();
    }

    private void launch(int masters) {
        for (int i = 0; i < masters * (1 + settings.replicas); i++) {
            startMember(i + 1);
        }
        List<RedisServer> nodes = nodes();
        for (int i = 0; i < masters; i++) {
            Stream<String> slots = IntStream.range(i * SLOTS / masters, (i + 1) * SLOTS / masters)
                    .mapToObj(Integer::toString);
            nodes.get(i)
                    .command(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots)
                            .toArray(String[]::new));
        }
        // Introducing every pair is much quicker than waiting for gossip.
        for (int i = 0; i < nodes.size(); i++) {
            for (RedisServer other : nodes.subList(0, i)) {
                nodes.get(i).command("CLUSTER", "MEET", Sockets.HOST, "" + announcedPort(other), "" + busPort(other));
            }
        }
        await("the nodes have met", () -> nodes.stream().map(ClusterView::of).allMatch(this::isComplete));
        for (int i = masters; i < nodes.size(); i++) {
            nodes.get(i).command("CLUSTER", "REPLICATE", idOf(nodes.get(i % masters)));
        }
        await("the cluster has formed", this::settle);
    }

    private void startMember(int epoch) {
        RedisServer node = startNode(
                "--cluster-enabled", "yes",
                "--cluster-node-timeout", Long.toString(settings.downAfter.toMillis()),
                "--cluster-require-full-coverage", "no",
                "--cluster-replica-validity-factor", "0");
        // Redis 6.0 has no such setting.
        if (!node.info("redis_version").startsWith("6.0.")) {
            node.configure("cluster-allow-replica-migration", "no");
        }
        ids.put(node, String.valueOf(node.command("CLUSTER", "MYID")));
        node.command("CLUSTER", "SET-CONFIG-EPOCH", Integer.toString(epoch));
        if (settings.partitionable) {
            buses.put(node, startProxy(node.port() + BUS_PORT_OFFSET));
            node.configure("cluster-announce-port", Integer.toString(announcedPort(node)));
            node.configure("cluster-announce-bus-port", Integer.toString(busPort(node)));
        }
    }

    private int busPort(RedisServer node) {
        FaultProxy bus = buses.get(node);
        return bus == null ? node.port() + BUS_PORT_OFFSET : bus.port();
    }

    private RedisServer promote(String key, String... command) {
        RedisServer old = masterOf(key);
        RedisServer replica = replicasOf(old).stream()
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(old + " has no running replica"));
        int slot = slotOf(key);
        long[] due = {System.nanoTime()};
        await(replica + " is promoted", () -> {
            // Redis abandons a manual failover after 5 s. A takeover asks nobody for its epoch, and may be undone.
            if (System.nanoTime() - due[0] >= 0 && !isMaster(replica)) {
                replica.command(command);
                due[0] = System.nanoTime() + 6_000_000_000L;
            }
            return isMaster(replica) && hasReplaced(old, key, slot);
        });
        return masterOf(key);
    }

    private boolean hasReplaced(RedisServer old, String key, int slot) {
        RedisServer master = masterOf(key);
        return !master.equals(old)
                && running().filter(node -> !node.equals(old)).allMatch(node -> believes(node, slot, master));
    }

    private boolean isComplete(ClusterView view) {
        return view.members().size() == ids.size() && view.members().stream().allMatch(ClusterView.Member::isWell);
    }

    private static boolean isUp(RedisServer node) {
        String info = String.valueOf(node.command("CLUSTER", "INFO"));
        return info.contains("cluster_state:ok") && info.contains("cluster_slots_ok:" + SLOTS);
    }

    private RedisServer nodeWithId(String id) {
        return nodes().stream()
                .filter(node -> idOf(node).equals(id))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No node has id " + id));
    }

    /** The settings of a cluster. */
    public static final class Builder extends GroupBuilder<Builder> {
        private int masters = 3;

        private Builder() {
            super(0);
        }

        /** Sets how many masters share the slots, in equal ranges. */
        public Builder masters(int count) {
            masters = count;
            return this;
        }

        /** Starts the cluster, and returns once every node serves. */
        public RedisCluster start() {
            RedisCluster cluster = new RedisCluster(this);
            cluster.form(() -> cluster.launch(masters));
            return cluster;
        }

        @Override
        Builder self() {
            return this;
        }
    }
}
