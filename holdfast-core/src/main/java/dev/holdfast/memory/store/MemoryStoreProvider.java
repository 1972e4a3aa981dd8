package dev.holdfast.memory.store;

import dev.holdfast.internal.ClientClock;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import java.time.Duration;
import java.util.List;

/** Opens {@code memory:[name][?clock=manual]}. Public only for the service loader. */
public final class MemoryStoreProvider implements StoreProvider, ClientClock.Provider {

    @Override
    public List<String> schemes() {
        return List.of("memory");
    }

    @Override
    public Store open(StoreUri uri, String clientId, Duration leaseTime, Store.Listener listener) {
        return new MemoryStore(join(uri), clientId, listener);
    }

    @Override
    public ClientClock clockFor(StoreUri uri) {
        MemoryServer server = join(uri);
        // On a clock that stands still, even the shortest wait would never end.
        return server.clock.manual
                ? new ClientClock(server.clock, 0, 0, server::leave)
                : new ClientClock(server.clock, server::leave);
    }

    private static MemoryServer join(StoreUri uri) {
        uri.allowOnly(List.of("clock"));
        boolean manual = uri.choice("clock", "real", "manual").orElse("real").equals("manual");
        String name = uri.path().isEmpty() ? uri.hosts() : uri.hosts() + "/" + uri.path();
        return MemoryServer.join(name, manual);
    }
}
