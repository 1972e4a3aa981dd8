package dev.holdfast.zookeeper;

import dev.holdfast.util.Scheduler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives ZooKeeper's client every address of the URI's hosts in turn, and notes when each connection was begun. The
 * client's own provider picks one of a name's addresses by chance, which may be the silent one that it has just left.
 */
final class ServerAddresses implements HostProvider {
    private static final Logger log = LoggerFactory.getLogger(ServerAddresses.class);

    private static final int QUICK_ATTEMPTS = 10;
    private static final long LOOK_UP_PERIOD = TimeUnit.SECONDS.toNanos(2);

    private final List<InetSocketAddress> hosts;
    private final boolean hasNames;
    private final Scheduler clock;
    private final Map<InetSocketAddress, List<InetSocketAddress>> answers = new ConcurrentHashMap<>();
    private final BackgroundTask lookUp = new BackgroundTask("lookup", this::lookUp);
    private final Deque<InetSocketAddress> untried = new ArrayDeque<>();
    private final Queue<Long> connections = new ConcurrentLinkedQueue<>();

    private long lookUpAt;
    private long attemptAt;
    private int attempts;
    private volatile @Nullable InetSocketAddress current;
    private volatile @Nullable Thread sender;

    ServerAddresses(String addresses, Scheduler clock) {
        hosts = new ConnectStringParser(addresses).getServerAddresses();
        hasNames = hosts.stream().anyMatch(host -> !host.getHostString().matches("[\\d.]+|.*:.*"));
        this.clock = clock;
        lookUpAt = clock.now() + LOOK_UP_PERIOD;
    }

    /** Returns when the next connection that has succeeded was begun. */
    long takeConnection() {
        return connections.remove();
    }

    /** Looks the names up again, in the background, if that is due. */
    void refresh() {
        if (hasNames && clock.now() >= lookUpAt) {
            lookUpAt = clock.now() + LOOK_UP_PERIOD;
            lookUp.startUnlessRunning();
        }
    }

    /** Tells whether no host leads to the present server any more, which may then be of another ensemble. */
    boolean hasMoved() {
        return !known().contains(current);
    }

    /** Cuts short the sleeps with which the thread of a closed handle would hold up its closing. */
    void hurry() {
        Thread thread = sender;
        if (thread != null) {
            thread.interrupt();
        }
    }

    /** The client gives one attempt this part of the session's time-out, so many addresses must not make it tiny. */
    @Override
    public int size() {
        return Math.max(hosts.size(), Math.min(known().size(), 3));
    }

    @Override
    public InetSocketAddress next(long pauseMillis) {
        sender = Thread.currentThread();
        attempts++;
        untried.retainAll(known());
        if (untried.isEmpty()) {
            // The client pauses before each attempt anyway. Pausing again after each round is for long outages only.
            LockSupport.parkNanos(attempts > QUICK_ATTEMPTS ? TimeUnit.MILLISECONDS.toNanos(pauseMillis) : 0);
            startRound();
        }
        // The client reports a host that has no address, and asks again.
        InetSocketAddress next = untried.isEmpty() ? hosts.get(0) : untried.removeFirst();
        current = next;
        attemptAt = clock.now();
        return next;
    }

    @Override
    public void onConnected() {
        attempts = 0;
        untried.clear();
        connections.add(attemptAt);
    }

    /** Saying that the list has changed is the one public way to make the client drop its connection. */
    @Override
    public boolean updateServerList(Collection<InetSocketAddress> addresses, InetSocketAddress current) {
        return true;
    }

    private void startRound() {
        if (answers.isEmpty()) {
            lookUp();
        }
        List<InetSocketAddress> round = known();
        Collections.shuffle(round);
        if (round.remove(current)) {
            round.add(current);
        }
        untried.addAll(round);
    }

    private List<InetSocketAddress> known() {
        return new ArrayList<>(
                answers.values().stream().flatMap(List::stream).distinct().toList());
    }

    private void lookUp() {
        for (InetSocketAddress host : hosts) {
            try {
                answers.put(
                        host,
                        Stream.of(InetAddress.getAllByName(host.getHostString()))
                                .map(address -> new InetSocketAddress(address, host.getPort()))
                                .toList());
            } catch (UnknownHostException e) {
                log.debug("A ZooKeeper server's name cannot be looked up, so its last addresses stay in use", e);
            }
        }
    }
}
