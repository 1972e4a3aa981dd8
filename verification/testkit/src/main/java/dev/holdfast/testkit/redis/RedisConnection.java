package dev.holdfast.testkit.redis;

import dev.holdfast.testkit.net.Frame;
import dev.holdfast.testkit.net.FrameReader;
import dev.holdfast.testkit.net.Sockets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** The least Redis client that a test needs: one blocking command at a time, on a loopback port. */
public final class RedisConnection implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 10_000;

    private final Socket socket;
    private final FrameReader replies;

    /** Connects without TLS. */
    public RedisConnection(int port) {
        this(SocketFactory.getDefault(), port);
    }

    RedisConnection(SocketFactory sockets, int port) {
        try {
            socket = sockets.createSocket(Sockets.HOST, port);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            replies = new FrameReader(socket.getInputStream());
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot connect to port " + port, e);
        }
    }

    /** Sends a command and returns its reply, as {@link #receive()} does. */
    public @Nullable Object command(String... words) {
        send(words);
        return receive();
    }

    /** Sends a command without waiting for its reply. */
    public void send(String... words) {
        try {
            Frame.command(words).writeTo(socket.getOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Returns the next reply or message: a String, a Long, a List of such values, or null.
     *
     * @throws IllegalStateException if it is an error
     * @throws UncheckedIOException if the connection ends, or nothing comes for ten seconds
     */
    public @Nullable Object receive() {
        try {
            Frame reply = replies.read();
            if (reply.isError()) {
                throw new IllegalStateException("Redis answered: " + reply.value());
            }
            return reply.value();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        Sockets.closeQuietly(socket);
    }
}
