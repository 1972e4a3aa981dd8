package dev.holdfast.engine.client;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.memory.store.MemoryStoreProvider;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** A client that starts before its store does, and one that is disconnected for a snapshot of its JVM. */
class ConnectingTest {
    private static final UnaryOperator<Store> UP = UnaryOperator.identity();

    private volatile UnaryOperator<Store> opening = failing(new StoreUnavailableException("nobody listens"));

    @Test
    void aLazyClientStartsWithoutItsStoreAndServesAWaitingCallOnceItIsThere() {
        try (Holdfast holdfast = builder().connectLazily(true).build()) {
            assertThatThrownBy(holdfast.getMutex("x")::tryAcquire)
                    .isInstanceOf(StoreUnavailableException.class)
                    .hasMessageContaining("nobody listens");
            CompletableFuture<Lease> waiting = holdfast.getMutex("x").acquireAsync();

            opening = UP;

            assertThat(waiting).succeedsWithin(ofSeconds(20)).matches(Lease::isValid);
        }
    }

    @Test
    void aRefusalStillFailsALazyClientAtOnce() {
        opening = failing(new ConfigurationException("wrong password"));

        assertThatThrownBy(builder().connectLazily(true)::build).hasMessage("wrong password");
    }

    @Test
    void aStoreThatCannotBreakDeadlocksIsAlsoRefusedWhenItIsReachedLate() {
        try (Holdfast holdfast =
                builder().connectLazily(true).breakDeadlocks(true).build()) {
            opening = ConnectingTest::withoutCapabilities;

            await().atMost(ofSeconds(10))
                    .untilAsserted(() -> assertThatThrownBy(holdfast.getMutex("x")::tryAcquire)
                            .hasMessageContaining("Leave breakDeadlocks off"));
        }
    }

    @Test
    void closingEndsTheAttemptsToConnect() {
        builder().connectLazily(true).build().close();

        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().contains("connector"));
    }

    @Test
    void aDisconnectedClientTellsItsHoldersAndComesBackWithAnotherId() {
        opening = UP;
        try (Holdfast holdfast = builder().build()) {
            Lease before = holdfast.getMutex("x").tryAcquire().orElseThrow();
            CompletableFuture<LeaseLoss> loss = new CompletableFuture<>();
            before.onLost(loss::complete);

            ((EngineAccess) holdfast).disconnect();

            assertThat(loss).succeedsWithin(ofSeconds(10));
            assertThatThrownBy(holdfast.getMutex("x")::tryAcquire).isInstanceOf(StoreUnavailableException.class);

            ((EngineAccess) holdfast).reconnect();

            try (Lease after = holdfast.getMutex("x").tryAcquire().orElseThrow()) {
                assertThat(after.id())
                        .doesNotStartWith(before.id().substring(0, before.id().indexOf(':')));
            }
        }
    }

    private ClientBuilder builder() {
        return new ClientBuilder().uri("memory:").provider(new StoreProvider() {
            @Override
            public List<String> schemes() {
                return List.of("memory");
            }

            @Override
            public Store open(StoreUri uri, String clientId, Duration leaseTime, Store.Listener listener) {
                return opening.apply(new MemoryStoreProvider().open(uri, clientId, leaseTime, listener));
            }
        });
    }

    private static UnaryOperator<Store> failing(RuntimeException failure) {
        return store -> {
            store.close();
            throw failure;
        };
    }

    private static Store withoutCapabilities(Store store) {
        return (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(),
                new Class<?>[] {Store.class},
                (proxy, method, arguments) -> method.invoke(store, arguments));
    }
}
