package dev.holdfast.zookeeper;

import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.util.TimerThread;
import dev.holdfast.zookeeper.client.ZooKeeperSettings;
import java.time.Duration;
import java.util.List;

/** Opens {@code zookeeper://} URIs. */
public final class ZooKeeperStoreProvider implements StoreProvider {

    @Override
    public List<String> schemes() {
        return List.of("zookeeper");
    }

    @Override
    public Store open(StoreUri uri, String clientId, Duration leaseTime, Store.Listener listener) {
        return ZooKeeperStore.open(new ZooKeeperSettings(uri, leaseTime), new TimerThread(), clientId, listener);
    }
}
