package dev.holdfast.testkit.net;

import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * A loopback TCP proxy before a Redis, with network faults that a test switches on and off. Give each client a proxy
 * of its own to cut off one and not the other.
 *
 * <p>As in TCP, a connection that stays open loses nothing: what a fault holds back, a close included, arrives in order
 * once it is lifted. TLS passes through, but then requests cannot be counted or matched, nor messages dropped.
 */
public final class FaultProxy implements AutoCloseable {

    /** How a connection ends for the client. */
    public enum Cut {
        /** An orderly close: FIN. */
        CLOSE,
        /** An abort: RST. */
        RESET
    }

    private final Faults faults = new Faults();
    private final Traffic traffic = new Traffic();
    private final Set<ProxiedConnection> links = ConcurrentHashMap.newKeySet();
    private final Route route;
    private final int port;
    private Listener listener;
    private boolean closed;

    private FaultProxy(Route route) {
        this.route = route;
        ServerSocket socket = Sockets.listenAnywhere();
        port = socket.getLocalPort();
        listener = new Listener(socket, this::accept);
    }

    /** Starts a healthy proxy before this server. */
    public static FaultProxy before(LocalServer server) {
        return before(server.port());
    }

    /** Starts a healthy proxy before this loopback port. */
    public static FaultProxy before(int port) {
        return translating(port, UnaryOperator.identity());
    }

    /** Starts a proxy that rewrites each reply, given and returned as it is on the wire, a byte to a character. */
    public static FaultProxy translating(int port, UnaryOperator<String> rewrite) {
        return new FaultProxy(new Route(port, false, rewrite));
    }

    /** Starts a proxy that does not parse what it carries: for replication, a cluster bus, or another protocol. */
    public static FaultProxy opaque(int port) {
        return new FaultProxy(new Route(port, true, UnaryOperator.identity()));
    }

    /** Returns {@code redis://127.0.0.1:port}. */
    public String uri() {
        return "redis://" + Sockets.HOST + ":" + port;
    }

    /** Returns the port that clients connect to. */
    public int port() {
        return port;
    }

    /** Refuses new connections until {@link #heal()}, and resets the open ones. */
    public synchronized void refuse() {
        listener.close();
        cutConnections(Cut.RESET);
    }

    /** Refuses new connections until {@link #heal()}. The open ones work. */
    public synchronized void refuseNewConnections() {
        listener.close();
    }

    /** Ends the open connections, and loses whatever they hold back. New ones work. */
    public void cutConnections(Cut how) {
        List.copyOf(links).forEach(link -> link.cut(how));
    }

    /** Lets nothing cross the connections that are open now, until {@link #heal()}. New ones work. */
    public void silenceOpenConnections() {
        List.copyOf(links).forEach(link -> link.setSilenced(true));
    }

    /** Lets nothing cross a connection, open or new, whose first bytes match, until {@link #heal()}. */
    public void silenceConnectionsOpenedWith(Predicate<String> opening) {
        faults.silencedOpenings = faults.silencedOpenings.or(opening);
    }

    /** Lets nothing cross any connection, open or new, until {@link #heal()}. Connecting still succeeds. */
    public void blackHole() {
        holdRequests();
        holdReplies();
    }

    /** Holds back what clients send. */
    public void holdRequests() {
        faults.requestsHeld = true;
    }

    /** Lets the held requests reach the server, even those of a client that has since closed its connection. */
    public void releaseRequests() {
        faults.requestsHeld = false;
        links.forEach(ProxiedConnection::wake);
    }

    /** Holds back what the server sends, pub/sub messages included. */
    public void holdReplies() {
        faults.repliesHeld = true;
    }

    /** Lets the held replies reach their clients. */
    public void releaseReplies() {
        faults.repliesHeld = false;
        links.forEach(ProxiedConnection::wake);
    }

    /** Loses every pub/sub message, until {@link #heal()}. Subscribers still get confirmations and other replies. */
    public void dropMessages() {
        faults.messagesDropped = true;
    }

    /** Adds this much to each round trip, by delaying what the server sends. Pipelined replies wait side by side. */
    public void addLatency(Duration latency) {
        faults.latency = latency;
    }

    /**
     * Lets the next request that contains {@code text} run, loses its reply and cuts its connection. A request that is
     * answered with {@code NOSCRIPT} has not run, and does not count.
     *
     * @return completes with the words of the request, once the connection is cut
     */
    public CompletableFuture<List<String>> dropNextReply(String text, Cut how) {
        return arm(text, link -> link.cut(how));
    }

    /** Like {@link #dropNextReply}, and then like {@link #refuse()}, so that a resend waits for {@link #heal()}. */
    public CompletableFuture<List<String>> dropNextReplyAndRefuse(String text, Cut how) {
        return arm(text, link -> cutAndRefuse(link, how));
    }

    /** Lifts every fault, and disarms any {@link #dropNextReply} that has not fired. */
    public synchronized void heal() {
        faults.clear();
        links.forEach(link -> link.setSilenced(false));
        if (listener.isClosed() && !closed) {
            listener = new Listener(Sockets.listen(port), this::accept);
        }
    }

    /** Returns how many connections clients have open. */
    public int openConnections() {
        return (int) links.stream().filter(ProxiedConnection::isOpenAtClient).count();
    }

    /** Returns how many connections clients have made. */
    public long acceptedConnections() {
        return traffic.connections();
    }

    /** Returns how many commands clients have sent, held ones included. */
    public long requests() {
        return traffic.requests().values().stream().mapToLong(Long::longValue).sum();
    }

    /** Returns how many commands of this name, such as {@code EVALSHA}, clients have sent. */
    public long requests(String command) {
        return traffic.requests().getOrDefault(command.toUpperCase(Locale.ROOT), 0L);
    }

    /** Returns how many commands clients have sent, by name in upper case. */
    public Map<String, Long> requestsByCommand() {
        return traffic.requests();
    }

    /** Returns how many pub/sub messages were dropped. */
    public long droppedMessages() {
        return traffic.droppedMessages();
    }

    /** Starts the counts of accepted connections, requests and dropped messages again from zero. */
    public void resetCounters() {
        traffic.reset();
    }

    @Override
    public synchronized void close() {
        closed = true;
        refuse();
    }

    private void accept(Socket client) {
        ProxiedConnection link = new ProxiedConnection(client, route, faults, traffic, links::remove);
        links.add(link);
        traffic.countConnection();
        link.start();
    }

    private CompletableFuture<List<String>> arm(String text, Consumer<ProxiedConnection> cut) {
        ReplyTrap trap = new ReplyTrap(text, cut, new CompletableFuture<>());
        faults.traps.add(trap);
        return trap.fired();
    }

    // The port closes first, or a quick client could be back before it does.
    private synchronized void cutAndRefuse(ProxiedConnection link, Cut how) {
        listener.close();
        link.cut(how);
        cutConnections(Cut.RESET);
    }
}
