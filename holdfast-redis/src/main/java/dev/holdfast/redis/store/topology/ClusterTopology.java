package dev.holdfast.redis.store.topology;

import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.redis.store.connection.Connector;
import dev.holdfast.redis.store.connection.IoTasks;
import dev.holdfast.redis.store.connection.Poller;
import dev.holdfast.redis.store.pipeline.RedisNode;
import dev.holdfast.redis.store.protocol.KeyLayout;
import dev.holdfast.redis.store.protocol.LockScript;
import dev.holdfast.redis.store.protocol.Operation;
import dev.holdfast.redis.store.protocol.Sharding;
import dev.holdfast.spi.NotSentException;
import io.lettuce.core.cluster.SlotHash;
import io.netty.util.concurrent.EventExecutor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Routes by slot, with one {@link RedisNode} for each master. The map of slots comes from the members in turn, so none that
 * is dead or out of date can hold it back. A master that answers well loses a slot only on its own word.
 */
final class ClusterTopology implements Topology, RedisNode.Observer {
    private static final Logger log = LoggerFactory.getLogger(ClusterTopology.class);
    private static final long POLL_MILLIS = 5000;
    private static final long SEEDS_MILLIS = 2000;

    private final Connector connector;
    private final LockScript script;
    private final EventExecutor ioThread;
    private final Poller poller;
    private final ClusterRedirects redirects;
    private final AtomicReferenceArray<@Nullable RedisNode> owners = new AtomicReferenceArray<>(SlotHash.SLOT_COUNT);

    private volatile List<RedisNode> masters = List.of();
    private volatile Runnable onFailover = () -> {};

    // The rest belongs to the I/O thread.
    private final Map<ServerAddress, RedisNode> nodes = new HashMap<>();
    private final NodeHealth health = new NodeHealth();
    private final SeedWatcher seeds;
    /** The nodes in the latest map. */
    private Set<ServerAddress> members = Set.of();

    private boolean inTrouble;
    private int asked;
    private int newestAnswer;
    private int publisher;
    private int guesses;
    private boolean closed;

    private ClusterTopology(Connector connector, LockScript script) {
        this.connector = connector;
        this.script = script;
        this.ioThread = connector.ioThread();
        this.poller = new Poller(ioThread, this::refresh);
        this.redirects = new ClusterRedirects(this, ioThread);
        this.seeds = new SeedWatcher(connector, this::askOnce, () -> members);
    }

    static ClusterTopology open(Connector connector, KeyLayout keys) {
        ClusterTopology cluster =
                new ClusterTopology(connector, new LockScript(connector.settings(), keys, Sharding.REQUIRED));
        SlotMap map = StartupWait.first(
                connector.settings().seeds().stream().map(cluster::askOnce).toList());
        StartupWait.join(CompletableFuture.runAsync(
                () -> {
                    cluster.adopt(map, false);
                    cluster.publisher = Math.max(0, List.copyOf(map.members()).indexOf(map.source()));
                    cluster.poller.every(POLL_MILLIS);
                    var unused = IoTasks.repeat(cluster.ioThread, SEEDS_MILLIS, cluster::followSeeds);
                },
                cluster.ioThread));
        return cluster;
    }

    @Override
    public <T> CompletableFuture<T> submit(Operation<T> operation) {
        int slot = operation.keys().slot();
        RedisNode owner = owners.get(slot);
        if (owner != null) {
            return owner.submit(operation);
        }
        operation.fail(new NotSentException("no master of the Redis cluster serves slot " + slot, null));
        try {
            IoTasks.execute(ioThread, this::refreshSoon);
        } catch (RejectedExecutionException e) {
            log.debug("The client is closed, and needs no map of slots", e);
        }
        return operation.result();
    }

    @Override
    public List<RedisNode> masters() {
        return masters;
    }

    @Override
    public List<Integer> sampleSlots(RedisNode master) {
        return IntStream.range(0, owners.length())
                .filter(slot -> owners.get(slot) == master)
                .limit(1)
                .boxed()
                .toList();
    }

    @Override
    public boolean isSharded() {
        return true;
    }

    /** Any member will do: a cluster passes each message to all of them. */
    @Override
    public ServerAddress nextPublisher() {
        return roundRobin(List.copyOf(members), publisher++);
    }

    /** A node that was removed from the cluster may run on, and hears nothing. */
    @Override
    public boolean isPublisher(ServerAddress server) {
        return members.contains(server);
    }

    @Override
    public void onFailover(Runnable task) {
        onFailover = task;
    }

    @Override
    public void troubled(RedisNode node) {
        health.troubled(node.address(), System.nanoTime());
        refreshSoon();
    }

    @Override
    public void reachedAnother(RedisNode node) {
        onFailover.run();
    }

    @Override
    public boolean redirects(RedisNode from, List<Operation<?>> operations, String error) {
        return redirects.follow(from, operations, error);
    }

    @Override
    public void close() {
        closed = true;
        poller.stop();
        nodes.values().forEach(RedisNode::close);
    }

    /** Sends an operation to an address, or with none to whoever has its slot now. */
    void resend(Operation<?> operation, @Nullable ServerAddress to) {
        if (closed) {
            connector.refuse(operation);
        } else {
            var unused = to == null ? submit(operation) : node(to).submit(operation);
        }
    }

    void moved(int slot, ServerAddress to) {
        owners.set(slot, node(to));
        refreshSoon();
    }

    /** Picks a member for a redirect that gives only a port. A wrong one redirects again. */
    Optional<ServerAddress> guess(RedisNode from, int port) {
        List<ServerAddress> candidates = members.stream()
                .filter(member -> member.port() == port && !member.equals(from.address()))
                .toList();
        return candidates.isEmpty() ? Optional.empty() : Optional.of(roundRobin(candidates, guesses++));
    }

    void down(RedisNode node) {
        health.down(node.address(), System.nanoTime());
        troubled(node);
    }

    private void refreshSoon() {
        inTrouble = true;
        poller.soon();
    }

    private RedisNode node(ServerAddress address) {
        return nodes.computeIfAbsent(
                address,
                unknown -> RedisNode.master(address, connector, script, this).start(null));
    }

    /** A routine check uses a connection that is open anyway. In trouble, only a replica may know better. */
    private void refresh() {
        int number = ++asked;
        List<RedisNode> connected =
                masters.stream().filter(RedisNode::isConnected).toList();
        CompletableFuture<SlotMap> answer;
        if (inTrouble || connected.isEmpty()) {
            Stream<ServerAddress> known = Stream.concat(members.stream(), connector.settings().seeds().stream());
            answer = askOnce(roundRobin(known.distinct().toList(), number));
        } else {
            answer = ask(roundRobin(connected, number));
        }
        inTrouble = false;
        var unused = answer.whenCompleteAsync(
                (map, failure) -> {
                    if (failure != null) {
                        log.debug("A node of the cluster gave no map of slots", failure);
                    } else if (number - newestAnswer > 0 && !closed) {
                        newestAnswer = number;
                        adopt(map, false).forEach(this::consult);
                    }
                },
                ioThread);
    }

    private void followSeeds() {
        var unused = seeds.findOtherCluster()
                .thenAccept(found -> found.filter(map -> !closed).ifPresent(map -> {
                    newestAnswer = ++asked;
                    adopt(map, true);
                }));
    }

    /** Asks a master whose slots another node disputes. It starts no further round, as two may disagree for long. */
    private void consult(RedisNode master) {
        var unused = ask(master)
                .whenCompleteAsync(
                        (map, failure) -> {
                            if (failure != null) {
                                troubled(master);
                            } else if (!closed) {
                                adopt(map, false);
                            }
                        },
                        ioThread);
    }

    private CompletableFuture<SlotMap> ask(RedisNode node) {
        return node.command("CLUSTER", "SLOTS").thenApply(reply -> read(node.address(), reply));
    }

    private CompletableFuture<SlotMap> askOnce(ServerAddress address) {
        return connector.askOnce(address, "CLUSTER", "SLOTS").thenApply(reply -> read(address, reply));
    }

    private SlotMap read(ServerAddress source, List<Object> reply) {
        SlotMap map = SlotMap.read(source, reply);
        if (map.ranges().isEmpty()) {
            throw connector.failures(source).unavailable("knows no slots. Check that the cluster is set up.", null);
        }
        return map;
    }

    /** Takes over a whole map, or as much as can be believed, and returns the masters that kept a slot against it. */
    private Set<RedisNode> adopt(SlotMap map, boolean whole) {
        health.age(System.nanoTime());
        Set<RedisNode> current = new LinkedHashSet<>();
        Set<RedisNode> disputed = new LinkedHashSet<>();
        @Nullable ServerAddress[] reported = map.bySlot();
        for (int slot = 0; slot < reported.length; slot++) {
            ServerAddress named = reported[slot];
            RedisNode owner = owners.get(slot);
            if (owner == null || !owner.address().equals(named)) {
                if (owner == null || whole || health.mayMove(map.source(), owner.address(), named)) {
                    owner = named == null ? null : node(named);
                    owners.set(slot, owner);
                } else {
                    disputed.add(owner);
                }
            }
            if (owner != null) {
                current.add(owner);
            }
        }
        List<RedisNode> former = masters;
        masters = List.copyOf(current);
        members = new LinkedHashSet<>(map.members());
        current.forEach(master -> members.add(master.address()));
        for (RedisNode node : new ArrayList<>(nodes.values())) {
            // One that never had a slot may be importing its first.
            if (!current.contains(node) && (former.contains(node) || node.isIdle())) {
                nodes.remove(node.address());
                node.retire(this::reroute);
            }
        }
        if (!current.containsAll(former)) {
            log.info(
                    "The masters of the Redis cluster are now {}",
                    masters.stream().map(RedisNode::address).toList());
            onFailover.run();
        }
        return disputed;
    }

    private static <T> T roundRobin(List<T> choices, int count) {
        return choices.get(Math.floorMod(count, choices.size()));
    }

    private void reroute(Operation<?> operation) {
        if (operation.redirection != null) {
            operation.redirection.asking = false;
        }
        var unused = submit(operation);
    }
}
