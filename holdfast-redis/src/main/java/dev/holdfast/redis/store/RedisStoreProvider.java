package dev.holdfast.redis.store;

import dev.holdfast.redis.store.config.AccessSettings;
import dev.holdfast.redis.store.config.RedisSettings;
import dev.holdfast.redis.store.connection.ErrorTranslator;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;

/** Opens every Redis scheme. Public only for the service loader. */
public final class RedisStoreProvider implements StoreProvider {
    private final BiFunction<StoreUri, RedisSettings, AccessSettings> access;

    /** Creates one that takes credentials and TLS files from the URI. */
    public RedisStoreProvider() {
        this((uri, settings) -> AccessSettings.of(uri, settings, null));
    }

    RedisStoreProvider(BiFunction<StoreUri, RedisSettings, AccessSettings> access) {
        this.access = access;
    }

    @Override
    public List<String> schemes() {
        return RedisSettings.schemes();
    }

    @Override
    public Store open(StoreUri uri, String clientId, Duration leaseTime, Store.Listener listener) {
        RedisSettings settings = RedisSettings.of(uri);
        try {
            return RedisStore.open(settings, access.apply(uri, settings), clientId, listener);
        } catch (IllegalAccessError e) {
            // The builder explains it: this jar is on the class path, and the core on the module path.
            throw e;
        } catch (LinkageError e) {
            throw ErrorTranslator.ofMismatchedJars(e);
        }
    }
}
