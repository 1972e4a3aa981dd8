package dev.holdfast.memory.store;

import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import java.time.Duration;
import java.util.List;

/** Opens {@code memory:[name][?clock=manual]}. Public only for the service loader. */
public final class MemoryStoreProvider implements StoreProvider {

    @Override
    public List<String> schemes() {
        return List.of("memory");
    }

    @Override
    public Store open(StoreUri uri, String clientId, Duration leaseTime, Store.Listener listener) {
        uri.allowOnly(List.of("clock"));
        boolean manual = uri.choice("clock", "real", "manual").orElse("real").equals("manual");
        String name = uri.path().isEmpty() ? uri.hosts() : uri.hosts() + "/" + uri.path();
        return new MemoryStore(MemoryServer.join(name, manual), clientId, listener);
    }
}
