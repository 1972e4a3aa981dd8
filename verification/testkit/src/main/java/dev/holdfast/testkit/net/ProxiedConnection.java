package dev.holdfast.testkit.net;

import dev.holdfast.testkit.process.Threads;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** One client's connection through a proxy. */
final class ProxiedConnection {
    private static final int CONNECT_MILLIS = 2_000;

    private final Socket client;
    private final Socket server = new Socket();
    private final Route route;
    private final Faults faults;
    private final Traffic traffic;
    private final Consumer<ProxiedConnection> onClose;
    private final Conversation conversation = new Conversation();
    private final DelayLine requests;
    private final DelayLine replies;
    private volatile String opening = "";
    private volatile boolean silenced;
    private volatile boolean clientGone;

    ProxiedConnection(Socket client, Route route, Faults faults, Traffic traffic, Consumer<ProxiedConnection> onClose) {
        this.client = client;
        this.route = route;
        this.faults = faults;
        this.traffic = traffic;
        this.onClose = onClose;
        requests = new DelayLine(() -> isSilenced() || faults.requestsHeld);
        replies = new DelayLine(() -> isSilenced() || faults.repliesHeld);
    }

    void start() {
        try {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            server.connect(Sockets.loopback(route.serverPort()), CONNECT_MILLIS);
        } catch (IOException e) {
            // Reading from it now fails, which resets the client unless a fault hides that.
            Sockets.closeQuietly(server);
        }
        Threads.start("proxy-from-client", this::readRequests);
        Threads.start("proxy-to-server", requests::run);
        Threads.start("proxy-from-server", this::readReplies);
        Threads.start("proxy-to-client", replies::run);
    }

    boolean isOpenAtClient() {
        return !clientGone;
    }

    void setSilenced(boolean silenced) {
        this.silenced = silenced;
        wake();
    }

    void wake() {
        requests.wake();
        replies.wake();
    }

    void cut(FaultProxy.Cut how) {
        onClose.accept(this);
        requests.close();
        replies.close();
        Sockets.closeQuietly(server);
        switch (how) {
            case CLOSE -> Sockets.closeQuietly(client);
            case RESET -> Sockets.reset(client);
        }
    }

    private boolean isSilenced() {
        return silenced || faults.silencedOpenings.test(opening);
    }

    private void readRequests() {
        try {
            FrameReader reader = new FrameReader(client.getInputStream(), route.opaque());
            while (true) {
                Frame request = reader.read();
                if (opening.isEmpty()) {
                    opening = request.wire();
                }
                List<ReplyTrap> traps = faults.traps.stream()
                        .filter(trap -> request.contains(trap.text()))
                        .toList();
                conversation.sent(new Conversation.Request(request, traps));
                traffic.countRequest(request);
                requests.add(() -> request.writeTo(server.getOutputStream()), Duration.ZERO);
            }
        } catch (IOException e) {
            // Half a close: the server runs what is still on its way, and then ends the link.
            clientGone = true;
            requests.add(server::shutdownOutput, Duration.ZERO);
        }
    }

    private void readReplies() {
        try {
            FrameReader reader = new FrameReader(server.getInputStream(), route.opaque());
            while (true) {
                Frame reply = reader.read();
                if (faults.messagesDropped && conversation.isMessage(reply)) {
                    traffic.countDroppedMessage();
                } else if (springsTrap(reply)) {
                    return;
                } else {
                    Frame sent = reply.rewritten(route.rewrite());
                    replies.add(() -> sent.writeTo(client.getOutputStream()), faults.latency);
                }
            }
        } catch (IOException e) {
            FaultProxy.Cut how = e instanceof EOFException ? FaultProxy.Cut.CLOSE : FaultProxy.Cut.RESET;
            replies.add(() -> cut(how), faults.latency);
        }
    }

    private boolean springsTrap(Frame reply) {
        Optional<Conversation.Request> request = conversation.answeredBy(reply);
        // NOSCRIPT means that nothing ran, so losing it would test nothing.
        if (request.isEmpty() || (reply.isError() && reply.contains("NOSCRIPT"))) {
            return false;
        }
        for (ReplyTrap trap : request.get().traps()) {
            if (faults.traps.remove(trap)) {
                trap.spring(this, request.get().frame());
                return true;
            }
        }
        return false;
    }
}
