package dev.holdfast.zookeeper;

import dev.holdfast.util.Scheduler;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.StaticHostProvider;
import org.jspecify.annotations.Nullable;

/** Gives ZooKeeper's client its next server, and notes when each connection was begun. */
final class ServerAddresses implements HostProvider {
    private static final int QUICK_ATTEMPTS = 10;

    private final HostProvider hosts;
    private final Scheduler clock;
    private final Queue<Long> connections = new ConcurrentLinkedQueue<>();

    private long attemptAt;
    private int attempts;
    private volatile @Nullable Thread sender;

    ServerAddresses(String addresses, Scheduler clock) {
        hosts = new StaticHostProvider(new ConnectStringParser(addresses).getServerAddresses());
        this.clock = clock;
    }

    /** Returns when the next connection that has succeeded was begun. */
    long takeConnection() {
        return connections.remove();
    }

    /** Cuts short the sleeps with which the thread of a closed handle would hold up its closing. */
    void hurry() {
        Thread thread = sender;
        if (thread != null) {
            thread.interrupt();
        }
    }

    @Override
    public int size() {
        return hosts.size();
    }

    /** The client pauses before each attempt anyway. Pausing again after each round is for long outages only. */
    @Override
    public InetSocketAddress next(long pauseMillis) {
        sender = Thread.currentThread();
        InetSocketAddress next = hosts.next(attempts++ < QUICK_ATTEMPTS ? 0 : pauseMillis);
        attemptAt = clock.now();
        return next;
    }

    @Override
    public void onConnected() {
        attempts = 0;
        connections.add(attemptAt);
        hosts.onConnected();
    }

    /** The list never changes. Saying that it has is the one public way to make the client drop its connection. */
    @Override
    public boolean updateServerList(Collection<InetSocketAddress> addresses, InetSocketAddress current) {
        return true;
    }
}
