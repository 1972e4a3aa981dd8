package dev.holdfast.torture.deployment;

import static dev.holdfast.torture.history.FaultImpact.NONE;
import static dev.holdfast.torture.history.FaultImpact.OUTAGE;
import static java.util.stream.Collectors.joining;

import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.redis.RedisGroup;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.torture.history.FaultImpact;
import dev.holdfast.torture.history.TargetLock;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What Sentinel and Cluster have in common. With acknowledgement, a master has just as many replicas as must acknowledge,
 * so whichever is promoted has every grant, and a failover excuses nothing.
 */
abstract class ReplicatedDeployment implements Deployment {
    // A port where a server gives an address: in text, after its host in a list, or as a field of that name.
    private static final Pattern PORT =
            Pattern.compile("(127\\.0\\.0\\.1[: ]|(?:127\\.0\\.0\\.1|port)\r\n(?:\\$5\r\n|:))(\\d{5})");
    private static final int FAILOVER_LOOKS = 300;

    private final RedisGroup group;
    private final int acknowledgements;
    private Map<TargetLock, RedisServer> masters = Map.of();

    /** Something that is done to the master of a name. */
    interface Strike {
        void at(RedisServer master, TargetLock target, FaultContext context) throws InterruptedException;
    }

    ReplicatedDeployment(RedisGroup group, int acknowledgements) {
        this.group = group;
        this.acknowledgements = acknowledgements;
    }

    abstract RedisServer masterOf(TargetLock target);

    abstract List<RedisServer> replicasOf(RedisServer master);

    /** Has a replica promoted at once, whatever it lacks. */
    abstract void promote(TargetLock target);

    @Override
    public List<Fault> faults() {
        return List.of(
                new Fault("flush scripts", NONE, context -> group.commandOnAll("SCRIPT", "FLUSH")),
                new Fault("flush data", OUTAGE, context -> {
                    RedisServer master = masterOf(context.pick(List.of(TargetLock.values())));
                    context.forgets(servedBy(master));
                    master.command("FLUSHALL");
                }),
                onMaster("restart master empty", OUTAGE, (master, target, context) -> {
                    context.forgets(servedBy(master));
                    master.restart();
                }),
                onMaster("kill master", OUTAGE, (master, target, context) -> {
                    master.stop();
                    if (!awaitSuccessor(master, target)) {
                        context.forgets(servedBy(master));
                    }
                    context.pause(0, 2000);
                }),
                onMaster("freeze master", OUTAGE, (master, target, context) -> {
                    master.freeze();
                    context.pause(1000, 7000);
                }),
                onMaster("partition master from servers", OUTAGE, (master, target, context) -> {
                    group.isolate(master);
                    awaitSuccessor(master, target);
                    context.pause(0, 2000);
                }),
                onMaster("promote stale replica", OUTAGE, (master, target, context) -> {
                    group.cutReplication();
                    context.pause(200, 1500);
                    promote(target);
                    context.pause(0, 1000);
                }),
                onMaster("kill replica", acknowledgements > 0 ? OUTAGE : NONE, (master, target, context) -> {
                    context.pick(replicasOf(master)).stop();
                    context.last();
                }));
    }

    @Override
    public UnplannedFailover unplannedFailover() {
        List<TargetLock> moved = refreshMasters();
        if (!moved.isEmpty()) {
            group.heal();
            refreshMasters();
        }
        return new UnplannedFailover(!moved.isEmpty(), acknowledgements > 0 ? Set.of() : Set.copyOf(moved));
    }

    @Override
    public List<String> residue() {
        return group.nodes().stream()
                .filter(node -> node.info("role").equals("master"))
                .flatMap(node -> RedisKeys.residue(node).stream())
                .distinct()
                .toList();
    }

    @Override
    public void close() {
        group.close();
    }

    /** Makes a fault after which, without acknowledgement, a name whose master has changed may have lost writes. */
    final Fault onMaster(String name, FaultImpact impact, Strike strike) {
        return new Fault(name, impact, context -> {
            TargetLock target = context.pick(List.of(TargetLock.values()));
            strike.at(masterOf(target), target, context);
            group.heal();
            List<TargetLock> moved = refreshMasters();
            context.forgets(acknowledgements > 0 ? List.of() : moved);
        });
    }

    /** Notes each name's master, and returns the names for which it has changed. */
    final List<TargetLock> refreshMasters() {
        Map<TargetLock, RedisServer> before = masters;
        masters = new EnumMap<>(TargetLock.class);
        Stream.of(TargetLock.values()).forEach(target -> masters.put(target, masterOf(target)));
        return before.keySet().stream()
                .filter(target -> !Objects.equals(before.get(target), masters.get(target)))
                .toList();
    }

    /** Puts a proxy before each node and each seed, and has the servers' addresses in replies lead to those proxies. */
    final ClientNetwork connect(String scheme, List<RedisServer> seeds, String... parameters) {
        Map<String, String> ports = new ConcurrentHashMap<>();
        List<FaultProxy> proxies = new ArrayList<>();
        List<String> addresses = new ArrayList<>();
        Stream.concat(seeds.stream(), group.nodes().stream()).distinct().forEach(server -> {
            FaultProxy proxy = FaultProxy.translating(server.port(), reply -> translate(reply, ports));
            ports.put(Integer.toString(group.announcedPort(server)), Integer.toString(proxy.port()));
            proxies.add(proxy);
            if (seeds.contains(server)) {
                addresses.add("127.0.0.1:" + proxy.port());
            }
        });
        String query = Stream.concat(
                        Stream.of(parameters),
                        Stream.of("replicas=" + acknowledgements).limit(Math.min(acknowledgements, 1)))
                .collect(joining("&"));
        return new ClientNetwork(
                scheme + "://" + String.join(",", addresses) + (query.isEmpty() ? "" : "?" + query), proxies);
    }

    final String describe(String topology) {
        return RedisKeys.version(group.nodes().get(0)) + ", " + topology
                + (acknowledgements > 0 ? ", replicas=" + acknowledgements : ", no acknowledgement");
    }

    private static String translate(String reply, Map<String, String> ports) {
        return reply.contains("127.0.0.1")
                ? PORT.matcher(reply).replaceAll(found -> "$1" + ports.getOrDefault(found.group(2), found.group(2)))
                : reply;
    }

    private List<TargetLock> servedBy(RedisServer master) {
        return Stream.of(TargetLock.values())
                .filter(target -> masterOf(target).equals(master))
                .toList();
    }

    private boolean awaitSuccessor(RedisServer master, TargetLock target) throws InterruptedException {
        for (int look = 0; look < FAILOVER_LOOKS && masterOf(target).equals(master); look++) {
            Thread.sleep(200);
        }
        return !masterOf(target).equals(master);
    }
}
