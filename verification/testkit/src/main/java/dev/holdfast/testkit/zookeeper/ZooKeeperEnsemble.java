package dev.holdfast.testkit.zookeeper;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.net.Sockets;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.process.ScratchDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * ZooKeeper servers in processes of their own, numbered from 0, with a proxy on every path between two of them. For
 * faults between a client and a server, put a {@link FaultProxy#opaque} before {@link #port(int)}.
 *
 * <p>The test kit does not depend on ZooKeeper. A module that uses this adds {@code holdfast-zookeeper} and {@code
 * curator-test}, which has the server's libraries.
 */
public final class ZooKeeperEnsemble implements AutoCloseable {
    private static final Duration WAIT_LIMIT = Duration.ofSeconds(90);
    private static final int STATUS_MILLIS = 1000;
    /** A leader or follower that hears nothing gives up after 2 s. Sessions may last from 1 s to 2 min. */
    private static final String SETTINGS = """
            tickTime=500
            initLimit=10
            syncLimit=4
            maxSessionTimeout=120000
            maxClientCnxns=0
            admin.enableServer=false
            """;

    private final ScratchDirectory directory = new ScratchDirectory();
    private final Set<Integer> portsTaken = new HashSet<>();
    private final List<Member> members = new ArrayList<>();
    private final List<Road> roads = new ArrayList<>();
    private final boolean fullSpeed;
    private final String moreSettings;

    private ZooKeeperEnsemble(boolean fullSpeed, String... settings) {
        this.fullSpeed = fullSpeed;
        moreSettings = String.join("\n", settings) + "\n";
    }

    /** Starts this many servers, with these further lines in {@code zoo.cfg}, and waits until all of them serve. */
    public static ZooKeeperEnsemble start(int size, String... settings) {
        return new ZooKeeperEnsemble(false, settings).launch(size);
    }

    /** Starts one server, with the usual tick, in a JVM that is fit for measurements. */
    public static ZooKeeperEnsemble startForBenchmark() {
        return new ZooKeeperEnsemble(true, "tickTime=2000").launch(1);
    }

    /** Returns the URI of the servers, or proxies before them, that have these ports. */
    public static String uriOf(int... ports) {
        return IntStream.of(ports)
                .mapToObj(port -> Sockets.HOST + ":" + port)
                .collect(Collectors.joining(",", "zookeeper://", "/holdfast"));
    }

    /** Returns the URI that leads straight to all the servers. */
    public String uri() {
        return uriOf(members.stream().mapToInt(member -> member.clientPort).toArray());
    }

    /** Returns how many servers there are, live or not. */
    public int size() {
        return members.size();
    }

    /** Returns the port at which a server takes clients. */
    public int port(int server) {
        return members.get(server).clientPort;
    }

    /** Returns the id of a server's latest process. */
    public long pid(int server) {
        return members.get(server).process().pid();
    }

    /** Returns {@code leader}, {@code follower} or {@code standalone}, or nothing if the server does not serve. */
    public Optional<String> role(int server) {
        try (Socket socket = new Socket()) {
            socket.connect(Sockets.loopback(port(server)), STATUS_MILLIS);
            socket.setSoTimeout(STATUS_MILLIS);
            socket.getOutputStream().write("srvr".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("Mode: "))
                    .map(line -> line.substring("Mode: ".length()))
                    .findFirst();
        } catch (IOException downOrFrozen) {
            return Optional.empty();
        }
    }

    /** Finds the leader, if exactly one server says that it leads. */
    public Optional<Integer> leader() {
        List<Integer> leaders = IntStream.range(0, size())
                .filter(server -> role(server).filter("leader"::equals).isPresent())
                .boxed()
                .toList();
        return leaders.size() == 1 ? Optional.of(leaders.get(0)) : Optional.empty();
    }

    /** Waits until there is a {@link #leader()}. */
    public int awaitLeader() {
        return await("elect a leader", this::leader);
    }

    /** Waits until every server serves. */
    public void awaitAll() {
        for (int i = 0; i < size(); i++) {
            int server = i;
            await("get server " + server + " to serve", () -> role(server));
        }
    }

    /** Kills a server with SIGKILL. Its data stays. */
    public void kill(int server) {
        members.get(server).process().kill();
    }

    /** Starts a server again, after killing it if it still runs. It does not wait until that serves. */
    public void restart(int server) {
        kill(server);
        members.get(server).start();
    }

    /** Pauses a server with SIGSTOP. */
    public void freeze(int server) {
        members.get(server).process().freeze();
    }

    /** Lets a frozen server go on. */
    public void thaw(int server) {
        members.get(server).process().thaw();
    }

    /** Lets nothing cross between a server and the others, until {@link #heal()}. Its clients still reach it. */
    public void isolate(int server) {
        IntStream.range(0, size()).forEach(other -> partition(server, other));
    }

    /** Lets nothing cross between two servers, until {@link #heal()}. */
    public void partition(int one, int other) {
        roads.stream()
                .filter(road -> (road.from == one && road.to == other) || (road.from == other && road.to == one))
                .forEach(road -> road.proxy.blackHole());
    }

    /** Ends every partition. It neither restarts nor thaws. */
    public void heal() {
        roads.forEach(road -> road.proxy.heal());
    }

    @Override
    public void close() {
        members.stream()
                .filter(member -> member.process != null)
                .forEach(member -> member.process().kill());
        roads.forEach(road -> road.proxy.close());
        directory.close();
    }

    private ZooKeeperEnsemble launch(int size) {
        try {
            IntStream.range(0, size).forEach(number -> members.add(new Member(number)));
            members.forEach(Member::configure);
            members.forEach(Member::start);
            awaitAll();
            return this;
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    private <T> T await(String goal, Supplier<Optional<T>> probe) {
        long end = System.nanoTime() + WAIT_LIMIT.toNanos();
        while (System.nanoTime() - end < 0
                && members.stream().anyMatch(member -> member.process().isAlive())) {
            Optional<T> found = probe.get();
            if (found.isPresent()) {
                return found.get();
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
        throw new AssertionError("ZooKeeper did not " + goal
                + members.stream().map(member -> member.process().transcript()).collect(Collectors.joining("\n")));
    }

    private int newPort() {
        int port = Sockets.freePort();
        return portsTaken.add(port) ? port : newPort();
    }

    private int road(Member from, Member to, int port) {
        FaultProxy proxy = FaultProxy.opaque(port);
        if (!portsTaken.add(proxy.port())) {
            proxy.close();
            return road(from, to, port);
        }
        roads.add(new Road(from.number, to.number, proxy));
        return proxy.port();
    }

    private record Road(int from, int to, FaultProxy proxy) {}

    private final class Member {
        final int number;
        final int clientPort = newPort();
        final int quorumPort = newPort();
        final int electionPort = newPort();
        final List<String> arguments = new ArrayList<>();

        volatile @Nullable ChildJvm process;

        Member(int number) {
            this.number = number;
        }

        ChildJvm process() {
            return requireNonNull(process);
        }

        void configure() {
            Path home = directory.path().resolve("server-" + number);
            arguments.add(home.resolve("zoo.cfg").toString());
            StringBuilder config = new StringBuilder(SETTINGS + moreSettings)
                    .append("dataDir=%s\nclientPortAddress=%s\nclientPort=%s\n"
                            .formatted(home, Sockets.HOST, clientPort));
            for (Member peer : size() > 1 ? members : List.<Member>of()) {
                int quorum = peer == this ? quorumPort : road(this, peer, peer.quorumPort);
                config.append(
                        "server.%s=%s:%s:%s\n".formatted(peer.number + 1, Sockets.HOST, quorum, peer.electionPort));
                if (peer != this) {
                    arguments.add(peer.electionPort + ">" + road(this, peer, peer.electionPort));
                }
            }
            try {
                Files.createDirectory(home);
                Files.writeString(home.resolve("myid"), Integer.toString(number + 1));
                Files.writeString(home.resolve("zoo.cfg"), config);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        void start() {
            ChildJvm.Launcher launcher = ChildJvm.of(ZooKeeperMain.class)
                    .jvmOptions(
                            "-Dorg.slf4j.simpleLogger.log.org.apache.zookeeper=error", "-Dzookeeper.preAllocSize=4096");
            process = (fullSpeed ? launcher.fullSpeed() : launcher).start(arguments.toArray(String[]::new));
        }
    }
}
