package dev.holdfast.redis.store;

import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.engine.support.StoreLink;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The scripts state two times that the engine, too, relies on. */
class LifetimesTest {
    private static final Claimant CLAIMANT = new Claimant(new Claimant.Origin("shop", "box", 7), "main", null);

    @AutoClose
    private static final RedisServer redis = RedisServer.start();

    @AutoClose
    private static final StoreLink store = new StoreLink()
            .connect(new RedisStoreProvider()
                    .open(new StoreUri(redis.uri()), "c", Duration.ofSeconds(30), new Store.Listener() {}));

    @Test
    void aPlaceLastsAsLongAsTheEngineExpects() {
        store.acquire(new Request("x", "c:1", 60_000, CLAIMANT, Share.EXCLUSIVE, false))
                .join();
        Request waiting = new Request("x", "c:2", 60_000, CLAIMANT, Share.EXCLUSIVE, true);

        assertLasts(1500, "holdfast:waiters:{x}", "c:2", () -> store.acquire(waiting));
    }

    @Test
    void soDoesANotice() {
        assertLasts(3000, "holdfast:notices", "c", () -> store.post("text"));
    }

    /** It tries again until the write is pinned to within a few milliseconds of the server's clock. */
    private static void assertLasts(long millis, String key, String field, Supplier<CompletableFuture<?>> write) {
        eventually(() -> {
            long before = serverMillis();
            write.get().join();
            long after = serverMillis();
            String value = (String) redis.command("HGET", key, field);

            assertThat(value).isNotNull();
            assertThat(after - before).isLessThan(50);
            assertThat(Long.parseLong(value.substring(0, value.indexOf(' '))) - millis)
                    .isBetween(before, after);
        });
    }

    private static long serverMillis() {
        List<String> time = redis.strings("TIME");
        return Long.parseLong(time.get(0)) * 1000 + Long.parseLong(time.get(1)) / 1000;
    }
}
