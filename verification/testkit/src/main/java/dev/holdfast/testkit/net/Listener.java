package dev.holdfast.testkit.net;

import dev.holdfast.testkit.process.Threads;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Accepts connections on one port until it is closed. */
final class Listener {
    private final ServerSocket socket;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    Listener(ServerSocket socket, Consumer<Socket> onAccept) {
        this.socket = socket;
        CompletableFuture<Void> end = ended;
        Threads.start("proxy-accept", () -> {
            try (socket) {
                while (true) {
                    onAccept.accept(socket.accept());
                }
            } catch (IOException ignored) {
                // Closing the socket is the way to stop.
            } finally {
                end.complete(null);
            }
        });
    }

    boolean isClosed() {
        return socket.isClosed();
    }

    /** Once this returns, the port refuses connections and no more are handed on. */
    void close() {
        Sockets.closeQuietly(socket);
        ended.join();
    }
}
