package dev.holdfast.redis;

import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import java.util.List;

/** Opens {@code redis://} and {@code rediss://}. Public only for the service loader. */
public final class RedisStoreProvider implements StoreProvider {

    @Override
    public List<String> schemes() {
        return List.of("redis", "rediss");
    }

    @Override
    public Store open(StoreUri uri, String clientId, Store.Listener listener) {
        return RedisStore.open(RedisSettings.of(uri), clientId, listener);
    }
}
