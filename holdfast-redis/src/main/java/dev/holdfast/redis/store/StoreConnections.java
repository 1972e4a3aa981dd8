package dev.holdfast.redis.store;

import static java.util.Objects.requireNonNull;

import dev.holdfast.redis.store.config.AccessSettings;
import dev.holdfast.redis.store.config.RedisSettings;
import dev.holdfast.redis.store.connection.Connector;
import dev.holdfast.redis.store.protocol.KeyLayout;
import dev.holdfast.redis.store.topology.Topology;
import dev.holdfast.spi.Store;
import io.netty.util.concurrent.EventExecutor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that runs on a store's I/O thread. If that thread dies, all of it is opened anew on another. */
final class StoreConnections implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(StoreConnections.class);

    private record Parts(Connector connector, Topology topology, WakeUpSubscriber subscriber) {}

    private final RedisSettings settings;
    private final AccessSettings access;
    private final KeyLayout keys;
    private final String clientId;
    private final Store.Listener listener;
    private final AtomicReference<Parts> current = new AtomicReference<>();

    private volatile boolean closed;

    /** Connects, and blocks until it knows the masters. The caller starts the subscriber. */
    StoreConnections(
            RedisSettings settings, AccessSettings access, KeyLayout keys, String clientId, Store.Listener listener) {
        this.settings = settings;
        this.access = access;
        this.keys = keys;
        this.clientId = clientId;
        this.listener = listener;
        current.set(open());
    }

    Topology topology() {
        return parts().topology;
    }

    EventExecutor ioThread() {
        return parts().connector.ioThread();
    }

    WakeUpSubscriber subscriber() {
        return parts().subscriber;
    }

    @Override
    public void close() {
        closed = true;
        close(parts());
    }

    private Parts parts() {
        return requireNonNull(current.get());
    }

    private Parts open() {
        Connector connector = new Connector(settings, access, this::replace);
        try {
            Topology topology = Topology.open(connector, keys);
            WakeUpSubscriber subscriber = new WakeUpSubscriber(connector, topology, keys, clientId, listener);
            topology.onFailover(() -> {
                // A grant may not have reached the new master, and its holder must not wait a whole period to hear so.
                listener.renewAll();
                // In a cluster every node hears every message.
                if (settings.layout() != RedisSettings.Layout.CLUSTER) {
                    subscriber.move();
                }
            });
            return new Parts(connector, topology, subscriber);
        } catch (Throwable failure) {
            connector.close();
            throw failure;
        }
    }

    /** Runs on the thread that has died, until it returns. Meanwhile the old topology refuses each operation. */
    private void replace() {
        for (Parts dead = current.get(); !closed && dead != null && dead.connector.hasDied(); dead = current.get()) {
            dead.subscriber.close();
            dead.topology.close();
            dead.connector.close();
            Parts fresh = open();
            boolean installed = false;
            try {
                var unused = fresh.subscriber.start();
                installed = current.compareAndSet(dead, fresh);
            } finally {
                if (!installed || closed) {
                    close(fresh);
                }
            }
            log.warn("The I/O thread of the Redis store died, most likely for lack of memory, and has been replaced.");
            listener.renewAll();
        }
    }

    private static void close(Parts parts) {
        try {
            parts.connector
                    .ioThread()
                    .submit(() -> {
                        parts.subscriber.close();
                        parts.topology.close();
                    })
                    .awaitUninterruptibly(1, TimeUnit.SECONDS);
        } catch (RejectedExecutionException died) {
            log.debug("The I/O thread has ended already", died);
        } finally {
            parts.connector.close();
        }
    }
}
