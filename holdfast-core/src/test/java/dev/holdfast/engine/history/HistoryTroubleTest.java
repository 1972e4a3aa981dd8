package dev.holdfast.engine.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.client.ClientBuilder;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.spi.Store;
import dev.holdfast.util.TimerThread;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Proxy;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is logged when the history cannot be reached. */
class HistoryTroubleTest {
    @AutoClose
    private final Holdfast shop = Holdfast.connect("memory:" + UUID.randomUUID() + "?history=1h");

    @Test
    void closingSaysHowManyRecordsTheStoreNeverTook() {
        shop.getMutex("sent").tryAcquire().orElseThrow().close();
        shop.admin().contention("*", ofHours(1), 1);
        MemoryControl.of(shop).setReachable(false);
        for (int i = 0; i < 3; i++) {
            assertThatThrownBy(() -> shop.getMutex("x").tryAcquire()).isInstanceOf(StoreUnavailableException.class);
        }

        assertThat(logOf(shop::close)).contains("Closing with 3 record(s)");
    }

    @Test
    void closingSaysNothingWhenAllWasSent() {
        shop.getMutex("x").tryAcquire().orElseThrow().close();

        assertThat(logOf(shop::close)).doesNotContain("record(s)");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aForcedReleaseTriesTheHistoryOnceAndSaysThatItFailed(boolean silent) {
        Store real = ((EngineAccess) shop).connectedStore().orElseThrow();
        AtomicInteger reads = new AtomicInteger();
        Store troubled = (Store) Proxy.newProxyInstance(
                getClass().getClassLoader(), real.getClass().getInterfaces(), (proxy, method, arguments) -> {
                    if (!method.getName().equals("readHistory")) {
                        return method.getName().equals("close") ? null : method.invoke(real, arguments);
                    }
                    reads.incrementAndGet();
                    return silent
                            ? new CompletableFuture<>()
                            : CompletableFuture.failedFuture(new StoreUnavailableException("no connection"));
                });
        MemoryControl.of(shop).holdElsewhere("x");

        try (TimerThread timers = new TimerThread();
                Holdfast operator = new ClientBuilder().build(timers, (id, listener) -> troubled)) {
            timers.start();
            assertThat(logOf(() -> operator.admin().forceRelease("x", "stuck")))
                    .contains("the history may not say so", silent ? "did not answer" : "no connection");
        }

        assertThat(reads).hasValue(1);
        assertThat(shop.getMutex("x").holder()).isEmpty();
    }

    private static String logOf(Runnable action) {
        PrintStream original = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            action.run();
        } finally {
            System.setErr(original);
        }
        return log.toString(UTF_8);
    }
}
