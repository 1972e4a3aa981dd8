package dev.holdfast.torture.deployment;

import static dev.holdfast.torture.history.FaultImpact.OUTAGE;

import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.zookeeper.ZooKeeperEnsemble;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Version;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;

/** Three ZooKeeper processes. No fault here may lose data, so none excuses an overlap or a falling token. */
public final class ZooKeeperDeployment implements Deployment {
    private static final int LOST_REPLY_MILLIS = 8000;
    private static final List<Integer> SERVERS = List.of(0, 1, 2);

    // A killed process loses nothing that it has written, so a slow disk need not be waited for.
    private final ZooKeeperEnsemble ensemble = ZooKeeperEnsemble.start(SERVERS.size(), "forceSync=no");
    private final List<ClientNetwork> networks = new ArrayList<>();

    @Override
    public String describe() {
        return "ZooKeeper " + Version.getVersion().replaceAll("-.*", "") + ", three servers";
    }

    @Override
    public ClientNetwork connect() {
        List<FaultProxy> proxies = SERVERS.stream()
                .map(server -> FaultProxy.opaque(ensemble.port(server)))
                .toList();
        ClientNetwork network = new ClientNetwork(
                ZooKeeperEnsemble.uriOf(
                        proxies.stream().mapToInt(FaultProxy::port).toArray()),
                proxies);
        networks.add(network);
        return network;
    }

    @Override
    public List<Fault> faults() {
        return List.of(
                fault("kill leader", context -> crash(ensemble.awaitLeader(), context)),
                fault("kill any server", context -> crash(context.pick(SERVERS), context)),
                fault("restart all servers", context -> {
                    SERVERS.forEach(ensemble::kill);
                    SERVERS.forEach(ensemble::restart);
                }),
                fault("freeze leader", context -> {
                    int leader = ensemble.awaitLeader();
                    ensemble.freeze(leader);
                    context.last();
                    ensemble.thaw(leader);
                }),
                fault("partition leader from servers", context -> {
                    ensemble.isolate(ensemble.awaitLeader());
                    context.pause(2000, 8000);
                }),
                fault("partition two servers", context -> {
                    int leader = ensemble.awaitLeader();
                    ensemble.partition(leader, (leader + context.between(1, 2)) % SERVERS.size());
                    context.last();
                }),
                fault("strand client in the minority", this::strand));
    }

    /**
     * ZooKeeper's client waits up to 2 s before it reconnects. A full heap can make it lose a reply, and that outage ends
     * only when the store has noticed and has given up the session.
     */
    @Override
    public List<Fault> adapt(List<Fault> clientFaults) {
        return Fault.onOpaqueLinks(clientFaults).stream()
                .map(fault -> fault.name().equals("fill heap")
                        ? new Fault(fault.name(), OUTAGE, context -> {
                            fault.action().inflict(context);
                            context.pause(LOST_REPLY_MILLIS, LOST_REPLY_MILLIS);
                        })
                        : fault)
                .toList();
    }

    /** The shortest session that a client asks for. */
    @Override
    public Duration lease() {
        return Duration.ofSeconds(4);
    }

    /** Buckets stay for good, and the mark of a job until it is swept. */
    @Override
    public List<String> residue() {
        try (ZooKeeper observer =
                new ZooKeeper("127.0.0.1:" + ensemble.port(ensemble.awaitLeader()), 20_000, event -> {})) {
            return ZKUtil.listSubTreeBFS(observer, "/holdfast").stream()
                    .filter(path -> !path.matches("/holdfast(/\\w+|/(locks|marks)/\\w\\w|/marks/.*)?"))
                    .map(path -> "node " + path)
                    .toList();
        } catch (IOException | KeeperException e) {
            return List.of("the nodes could not be listed: " + e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        ensemble.close();
    }

    private Fault fault(String name, Fault.Action damage) {
        return new Fault(name, OUTAGE, context -> {
            damage.inflict(context);
            ensemble.heal();
            ensemble.awaitAll();
            ensemble.awaitLeader();
        });
    }

    private void crash(int server, FaultContext context) throws InterruptedException {
        ensemble.kill(server);
        context.last();
        ensemble.restart(server);
    }

    /** Cuts off the server that a client is on, which goes on answering it, and leaves that client no other. */
    private void strand(FaultContext context) throws InterruptedException {
        ClientNetwork network = context.pick(networks);
        List<FaultProxy> proxies = network.proxies();
        int home = SERVERS.stream()
                .filter(server -> proxies.get(server).openConnections() > 0)
                .findFirst()
                .orElse(0);
        SERVERS.stream()
                .filter(server -> server != home)
                .forEach(server -> proxies.get(server).blackHole());
        ensemble.isolate(home);
        context.pause(4000, 9000);
        network.heal();
    }
}
