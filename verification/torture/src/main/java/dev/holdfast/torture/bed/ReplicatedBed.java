package dev.holdfast.torture.bed;

import static dev.holdfast.torture.history.Harm.NONE;
import static dev.holdfast.torture.history.Harm.OUTAGE;
import static java.util.stream.Collectors.joining;

import dev.holdfast.testkit.FaultProxy;
import dev.holdfast.testkit.RedisGroup;
import dev.holdfast.testkit.RedisServer;
import dev.holdfast.torture.history.Harm;
import dev.holdfast.torture.history.Target;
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
abstract class ReplicatedBed implements Bed {
    // A port where a server gives an address: in text, after its host in a list, or as a field of that name.
    private static final Pattern PORT =
            Pattern.compile("(127\\.0\\.0\\.1[: ]|(?:127\\.0\\.0\\.1|port)\r\n(?:\\$5\r\n|:))(\\d{5})");
    private static final int FAILOVER_LOOKS = 300;

    private final RedisGroup group;
    private final int acknowledgements;
    private Map<Target, RedisServer> masters = Map.of();

    /** Something that is done to the master of a name. */
    interface Strike {
        void at(RedisServer master, Target target, Blow blow) throws InterruptedException;
    }

    ReplicatedBed(RedisGroup group, int acknowledgements) {
        this.group = group;
        this.acknowledgements = acknowledgements;
    }

    abstract RedisServer masterOf(Target target);

    abstract List<RedisServer> replicasOf(RedisServer master);

    /** Has a replica promoted at once, whatever it lacks. */
    abstract void promote(Target target);

    @Override
    public List<Fault> faults() {
        return List.of(
                new Fault("flush scripts", NONE, blow -> group.commandOnAll("SCRIPT", "FLUSH")),
                new Fault("flush data", OUTAGE, blow -> {
                    RedisServer master = masterOf(blow.pick(List.of(Target.values())));
                    blow.forgets(servedBy(master));
                    master.command("FLUSHALL");
                }),
                onMaster("restart master empty", OUTAGE, (master, target, blow) -> {
                    blow.forgets(servedBy(master));
                    master.restart();
                }),
                onMaster("kill master", OUTAGE, (master, target, blow) -> {
                    master.stop();
                    if (!awaitSuccessor(master, target)) {
                        blow.forgets(servedBy(master));
                    }
                    blow.pause(0, 2000);
                }),
                onMaster("freeze master", OUTAGE, (master, target, blow) -> {
                    master.freeze();
                    blow.pause(1000, 7000);
                }),
                onMaster("partition master from servers", OUTAGE, (master, target, blow) -> {
                    group.isolate(master);
                    awaitSuccessor(master, target);
                    blow.pause(0, 2000);
                }),
                onMaster("promote stale replica", OUTAGE, (master, target, blow) -> {
                    group.cutReplication();
                    blow.pause(200, 1500);
                    promote(target);
                    blow.pause(0, 1000);
                }),
                onMaster("kill replica", acknowledgements > 0 ? OUTAGE : NONE, (master, target, blow) -> {
                    blow.pick(replicasOf(master)).stop();
                    blow.last();
                }));
    }

    @Override
    public Surprise surprise() {
        List<Target> moved = refreshMasters();
        if (!moved.isEmpty()) {
            group.heal();
            refreshMasters();
        }
        return new Surprise(!moved.isEmpty(), acknowledgements > 0 ? Set.of() : Set.copyOf(moved));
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
    final Fault onMaster(String name, Harm harm, Strike strike) {
        return new Fault(name, harm, blow -> {
            Target target = blow.pick(List.of(Target.values()));
            strike.at(masterOf(target), target, blow);
            group.heal();
            List<Target> moved = refreshMasters();
            blow.forgets(acknowledgements > 0 ? List.of() : moved);
        });
    }

    /** Notes each name's master, and returns the names for which it has changed. */
    final List<Target> refreshMasters() {
        Map<Target, RedisServer> before = masters;
        masters = new EnumMap<>(Target.class);
        Stream.of(Target.values()).forEach(target -> masters.put(target, masterOf(target)));
        return before.keySet().stream()
                .filter(target -> !Objects.equals(before.get(target), masters.get(target)))
                .toList();
    }

    /** Puts a proxy before each node and each seed, and has the servers' addresses in replies lead to those proxies. */
    final Network connect(String scheme, List<RedisServer> seeds, String... parameters) {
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
        return new Network(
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

    private List<Target> servedBy(RedisServer master) {
        return Stream.of(Target.values())
                .filter(target -> masterOf(target).equals(master))
                .toList();
    }

    private boolean awaitSuccessor(RedisServer master, Target target) throws InterruptedException {
        for (int look = 0; look < FAILOVER_LOOKS && masterOf(target).equals(master); look++) {
            Thread.sleep(200);
        }
        return !masterOf(target).equals(master);
    }
}
