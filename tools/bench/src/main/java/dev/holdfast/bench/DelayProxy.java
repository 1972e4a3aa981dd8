package dev.holdfast.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/**
 * A loopback proxy that holds back whatever the server sends. No client can tell that from half the delay each way,
 * and it costs half the timers. It has two threads however many connections there are, and never spins, because it
 * shares the cores with what is measured.
 */
final class DelayProxy implements AutoCloseable {
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();

    private record Route(SocketChannel to, boolean delayed) {}

    private record Parcel(long due, SocketChannel to, ByteBuffer bytes) {}

    private final BlockingQueue<Parcel> parcels = new LinkedBlockingQueue<>();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(64 * 1024);
    private final Selector selector = Selector.open();
    private final ServerSocketChannel listener = ServerSocketChannel.open();
    private final Thread reader = new Thread(this::read, "proxy-reader");
    private final Thread courier = new Thread(this::deliver, "proxy-courier");
    private final LongAdder delivered = new LongAdder();
    private final LongAdder lateNanos = new LongAdder();
    private final InetSocketAddress server;
    private volatile long holdNanos;

    DelayProxy(int serverPort) throws IOException {
        server = new InetSocketAddress(HOST, serverPort);
        listener.bind(new InetSocketAddress(HOST, 0), 1024)
                .configureBlocking(false)
                .register(selector, SelectionKey.OP_ACCEPT);
        reader.setDaemon(true);
        courier.setDaemon(true);
        reader.start();
        courier.start();
    }

    int port() {
        return listener.socket().getLocalPort();
    }

    String uri() {
        return "redis://" + HOST.getHostAddress() + ":" + port();
    }

    void holdFor(long nanos) {
        holdNanos = nanos;
    }

    /** Returns how long after their time replies went out, on average, since the last call. */
    double takeLatenessMicros() {
        return lateNanos.sumThenReset() / 1e3 / Math.max(1, delivered.sumThenReset());
    }

    private void read() {
        try (selector;
                listener) {
            while (!reader.isInterrupted()) {
                selector.select(key -> {
                    if (key.attachment() instanceof Route route) {
                        forward((SocketChannel) key.channel(), route);
                    } else {
                        accept();
                    }
                });
            }
            for (SelectionKey key : selector.keys()) {
                key.channel().close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void accept() {
        try {
            SocketChannel client = listener.accept();
            if (client != null) {
                SocketChannel upstream = SocketChannel.open(server);
                register(client, new Route(upstream, false));
                register(upstream, new Route(client, true));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void register(SocketChannel channel, Route route) throws IOException {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true)
                .configureBlocking(false)
                .register(selector, SelectionKey.OP_READ, route);
    }

    private void forward(SocketChannel from, Route route) {
        try {
            if (from.read(buffer.clear()) < 0) {
                hangUp(from, route.to());
            } else if (route.delayed()) {
                ByteBuffer copy = ByteBuffer.allocate(buffer.position())
                        .put(buffer.flip())
                        .flip();
                parcels.add(new Parcel(System.nanoTime() + holdNanos, route.to(), copy));
            } else {
                write(route.to(), buffer.flip());
            }
        } catch (IOException e) {
            hangUp(from, route.to());
        }
    }

    private void deliver() {
        try {
            while (true) {
                Parcel parcel = parcels.take();
                long early;
                while ((early = parcel.due() - System.nanoTime()) > 0) {
                    LockSupport.parkNanos(early);
                }
                delivered.increment();
                lateNanos.add(-early);
                try {
                    write(parcel.to(), parcel.bytes());
                } catch (IOException e) {
                    // The client has gone. The reader sees that too, and closes both ends.
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void write(SocketChannel channel, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            // Lock traffic is too small to fill a socket for long.
            if (channel.write(bytes) == 0) {
                LockSupport.parkNanos(100_000);
            }
        }
    }

    private static void hangUp(SocketChannel one, SocketChannel other) {
        try (other) {
            one.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        reader.interrupt();
        courier.interrupt();
    }
}
