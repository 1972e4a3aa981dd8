package dev.holdfast.testkit.net;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;

/** Ports and sockets on the loopback interface. */
public final class Sockets {
    public static final String HOST = "127.0.0.1";

    private Sockets() {}

    @SuppressWarnings("AddressSelection")
    public // A literal address, so there is nothing to select.
    static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(HOST, port);
    }

    /**
     * Returns a port that was free a moment ago. It lies below the ports that the system hands out, so no outgoing
     * connection takes it while its server is down, and so does the cluster bus port, 10,000 higher.
     */
    public static int freePort() {
        try (ServerSocket probe = listenAnywhere()) {
            return probe.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static ServerSocket listenAnywhere() {
        for (int attempt = 1; ; attempt++) {
            try {
                return listen(ThreadLocalRandom.current().nextInt(12_000, 22_000));
            } catch (UncheckedIOException taken) {
                if (attempt == 100) {
                    throw taken;
                }
            }
        }
    }

    public static ServerSocket listen(int port) {
        try {
            // The JDK sets SO_REUSEADDR here, so a port can be opened again at once.
            return new ServerSocket(port, 512, loopback(port).getAddress());
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot listen on port " + port, e);
        }
    }

    /** Closes with RST instead of FIN. */
    static void reset(Socket socket) {
        try (socket) {
            socket.setSoLinger(true, 0);
        } catch (IOException ignored) {
            // It was closed already.
        }
    }

    public static void closeQuietly(Closeable closeable) {
        try {
            closeable.close();
        } catch (IOException ignored) {
            // The other end went first.
        }
    }
}
