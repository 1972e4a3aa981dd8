package dev.holdfast.testkit.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.net.TestCertificate;
import dev.holdfast.testkit.process.Poll;
import dev.holdfast.testkit.process.ScratchDirectory;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Private servers that replicate: what a {@link SentinelGroup} and a {@link RedisCluster} have in common. Each node is
 * a {@link RedisServer} that a test can stop, freeze and query; {@link #heal()} undoes all of that.
 */
public abstract sealed class RedisGroup implements AutoCloseable permits SentinelGroup, RedisCluster {
    private static final int LOG_LINES = 12;

    final GroupBuilder<?> settings;
    private final ScratchDirectory directory = new ScratchDirectory();
    private final Optional<TestCertificate> certificate;
    private final List<RedisServer> processes = new CopyOnWriteArrayList<>();
    private final List<RedisServer> nodes = new CopyOnWriteArrayList<>();
    private final List<FaultProxy> proxies = new CopyOnWriteArrayList<>();
    private final Map<RedisServer, FaultProxy> fronts = new ConcurrentHashMap<>();

    RedisGroup(GroupBuilder<?> settings) {
        this.settings = settings;
        certificate = settings.tls ? Optional.of(new TestCertificate(directory.path())) : Optional.empty();
    }

    /** Returns the URI for a client, with the passwords and, under TLS, the CA. */
    public abstract String uri();

    /** Returns the servers that hold data, running or not, always in the same order. */
    public List<RedisServer> nodes() {
        return List.copyOf(nodes);
    }

    /** Returns the certificate that all servers of a TLS group share. */
    public TestCertificate certificate() {
        return certificate.orElseThrow(() -> new IllegalStateException("This group was built without tls()"));
    }

    /** Returns the keys of database 0 on every running master, sorted. */
    public List<String> keys() {
        return running()
                .filter(RedisGroup::isMaster)
                .flatMap(node -> node.keys().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** Returns the {@code CLIENT LIST} lines of every running node, without those of servers and of the asker. */
    public List<String> clients() {
        return running()
                .flatMap(node -> String.valueOf(node.command("CLIENT", "LIST")).lines())
                .filter(line -> !line.matches(".*( flags=\\w*[MS]| name=sentinel-| cmd=client(\\|list)? ).*"))
                .filter(line -> !line.matches(".* cmd=(restore|restore-asking) .*"))
                .toList();
    }

    /** Runs a command on every running node. */
    public void commandOnAll(String... words) {
        running().forEach(node -> node.command(words));
    }

    /** Disconnects every replica from its master until {@link #restoreReplication()}. All else still reaches both. */
    public void cutReplication() {
        commandOnAll("CONFIG", "SET", "masteruser", "no-such-user");
        commandOnAll("CONFIG", "SET", "masterauth", "wrong");
        commandOnAll("CLIENT", "KILL", "TYPE", "master");
        commandOnAll("CLIENT", "KILL", "TYPE", "slave");
    }

    /** Lets replicas connect again, which they do within a second. {@link #heal()} also waits for that. */
    public void restoreReplication() {
        commandOnAll("CONFIG", "SET", "masteruser", "");
        commandOnAll("CONFIG", "SET", "masterauth", settings.password);
    }

    /** Cuts a node off from all other servers until {@link #heal()}. Needs {@link GroupBuilder#partitionable()}. */
    public void isolate(RedisServer node) {
        Optional.ofNullable(fronts.get(node))
                .orElseThrow(() -> new IllegalStateException("This group was built without partitionable()"))
                .blackHole();
    }

    /** Returns the port by which the other servers know a node: its own, unless the group is partitionable. */
    public int announcedPort(RedisServer node) {
        FaultProxy front = fronts.get(node);
        return front == null ? node.port() : front.port();
    }

    /**
     * Thaws what is frozen, restarts what is stopped, ends partitions and restores replication. Returns once all servers
     * agree on the masters and every replica follows its own.
     */
    public void heal() {
        proxies.forEach(FaultProxy::heal);
        processes.forEach(RedisServer::revive);
        await("replication is allowed", () -> {
            restoreReplication();
            return true;
        });
        await("the servers have settled", this::settle);
    }

    @Override
    public void close() {
        processes.forEach(RedisServer::close);
        proxies.forEach(FaultProxy::close);
        directory.close();
    }

    /** Tells whether the group is whole, and helps it along if not. */
    abstract boolean settle();

    /** Runs the steps that start the group, and leaves nothing behind if one fails. */
    final void form(Runnable steps) {
        try {
            steps.run();
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    final RedisServer startNode(String... more) {
        List<String> arguments = new ArrayList<>(List.of(more));
        arguments.addAll(List.of("--repl-diskless-sync-delay", "0", "--repl-ping-replica-period", "1"));
        if (!settings.password.isEmpty()) {
            arguments.addAll(List.of("--requirepass", settings.password, "--masterauth", settings.password));
        }
        arguments.addAll(settings.nodeSettings);
        RedisServer node = startProcess(false, arguments);
        nodes.add(node);
        if (settings.partitionable) {
            fronts.put(node, startProxy(node.port()));
            node.configure("replica-announce-port", Integer.toString(announcedPort(node)));
        }
        return node;
    }

    final RedisServer startProcess(boolean sentinel, List<String> arguments) {
        List<String> all = new ArrayList<>(arguments);
        if (settings.tls) {
            all.addAll(List.of("--tls-replication", "yes", "--tls-cluster", "yes"));
        }
        RedisServer server = new RedisServer(own -> certificate, sentinel, all);
        processes.add(server);
        return server;
    }

    final FaultProxy startProxy(int port) {
        FaultProxy proxy = FaultProxy.opaque(port);
        proxies.add(proxy);
        return proxy;
    }

    final Stream<RedisServer> running() {
        return nodes.stream().filter(RedisServer::isRunning);
    }

    final RedisServer nodeAt(int announcedPort) {
        return nodes.stream()
                .filter(node -> announcedPort(node) == announcedPort)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No node has port " + announcedPort));
    }

    /** Tells whether a node is a replica of this master, and connected to it. */
    final boolean follows(RedisServer replica, RedisServer master) {
        List<String> role = replica.strings("ROLE");
        return role.get(0).equals("slave")
                && role.get(2).equals(Integer.toString(announcedPort(master)))
                && role.get(3).equals("connected")
                && String.valueOf(master.command("INFO", "replication"))
                        .contains("port=" + announcedPort(replica) + ",state=online");
    }

    final void await(String what, BooleanSupplier condition) {
        Poll.until(
                what,
                condition,
                () -> processes.stream().map(RedisGroup::lastWords).collect(joining()));
    }

    /** Builds a URI. A parameter is a name followed by its value, and is left out if that is empty. */
    final String uri(String kind, List<RedisServer> seeds, String... parameters) {
        List<String> all = new ArrayList<>(Arrays.asList(parameters));
        certificate.ifPresent(
                ca -> all.addAll(List.of("tlsCa", ca.certificatePem().toString())));
        List<String> query = new ArrayList<>();
        for (int i = 0; i < all.size(); i += 2) {
            if (!all.get(i + 1).isEmpty()) {
                query.add(all.get(i) + "=" + encode(all.get(i + 1)));
            }
        }
        return (settings.tls ? "rediss-" : "redis-") + kind + "://"
                + (settings.password.isEmpty() ? "" : ":" + encode(settings.password) + "@")
                + addresses(seeds)
                + (query.isEmpty() ? "" : "?" + String.join("&", query));
    }

    static String addresses(List<RedisServer> servers) {
        return servers.stream().map(RedisServer::toString).collect(joining(","));
    }

    static boolean isMaster(RedisServer node) {
        return node.strings("ROLE").get(0).equals("master");
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    private static String lastWords(RedisServer server) {
        List<String> lines = server.log().lines().toList();
        return lines.stream()
                .skip(Math.max(0, lines.size() - LOG_LINES))
                .map(line -> "\n  " + server.port() + "| " + line)
                .collect(joining());
    }
}
