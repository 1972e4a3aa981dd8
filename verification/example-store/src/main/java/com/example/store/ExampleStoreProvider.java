package com.example.store;

import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import java.time.Duration;
import java.util.List;

/** Opens {@code example:}. */
public final class ExampleStoreProvider implements StoreProvider {
    static final LockServer SERVER = new LockServer();

    @Override
    public List<String> schemes() {
        return List.of("example");
    }

    @Override
    public Store open(StoreUri uri, String clientId, Duration leaseTime, Store.Listener listener) {
        return new ExampleStore(SERVER, listener);
    }
}
