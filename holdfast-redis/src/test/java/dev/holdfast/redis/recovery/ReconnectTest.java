package dev.holdfast.redis.recovery;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.redis.HoldfastRedis;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.redis.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** A connection is there when a call needs it. */
class ReconnectTest {
    private static final RedisCredentials PASSWORD = RedisCredentials.just(null, "pw");

    @Test
    void anIdleConnectionOutlastsTheServersIdleTimeout() {
        try (RedisServer redis = RedisServer.startTls();
                FaultProxy proxy = FaultProxy.opaque(redis.port());
                Holdfast client = Holdfast.connect("rediss://127.0.0.1:" + proxy.port() + "?tlsCa="
                        + redis.certificate().certificatePem())) {
            redis.command("CONFIG", "SET", "timeout", "2");

            throughout(ofSeconds(4), () -> assertThat(proxy.openConnections()).isGreaterThanOrEqualTo(2));

            resultOf(client.getMutex("x").acquireAsync()).close();
        }
    }

    @Test
    void anIdleConnectionThatBreaksOrFallsSilentIsReplacedBeforeTheNextCall() {
        try (RedisServer redis = RedisServer.start();
                FaultProxy proxy = FaultProxy.before(redis);
                Holdfast unused = Holdfast.connect(proxy.uri())) {
            proxy.resetCounters();
            proxy.cutConnections(FaultProxy.Cut.CLOSE);
            eventually(() -> assertThat(proxy.acceptedConnections()).isGreaterThanOrEqualTo(2));
            eventually(() -> assertThat(proxy.requests("SUBSCRIBE")).isPositive());

            proxy.resetCounters();
            proxy.silenceOpenConnections();
            eventually(() -> assertThat(proxy.acceptedConnections()).isGreaterThanOrEqualTo(2));
        }
    }

    /** To the I/O thread, a task that takes long is the same as a pause of the whole process. */
    @Test
    void aPauseOfThisProcessIsNotTakenForTheServersSilence() {
        try (RedisServer redis = RedisServer.start();
                FaultProxy proxy = FaultProxy.before(redis);
                ExposedNettyClient network = new ExposedNettyClient(channel -> {});
                Holdfast client = network.builder(proxy.uri(), "timeout=2s").build()) {
            proxy.holdReplies();
            proxy.resetCounters();
            CompletableFuture<Lease> request = client.getMutex("x").acquireAsync();
            eventually(() -> assertThat(proxy.requests("EVALSHA")).isOne());

            resultOf(network.ioThread().submit(() -> throughout(ofMillis(2200), () -> {})));
            // By then the pipeline has looked at its clock.
            resultOf(network.ioThread().schedule(proxy::releaseReplies, 60, TimeUnit.MILLISECONDS));

            resultOf(request);
            assertThat(proxy.requests("EVALSHA")).isOne();
        }
    }

    @Test
    void aCredentialsProviderThatHangsHoldsUpNoReconnect() {
        CompletableFuture<RedisCredentials> hanging = new CompletableFuture<>();
        AtomicReference<Supplier<RedisCredentials>> source = new AtomicReference<>(() -> PASSWORD);
        try (RedisServer redis = RedisServer.start("--requirepass", "pw");
                RedisClient lettuce = RedisClient.create();
                Holdfast client = HoldfastRedis.builder(
                                lettuce, uri(redis, () -> source.get().get()))
                        .build();
                Lease lease = resultOf(client.getMutex("x").acquireAsync())) {
            try {
                source.set(hanging::join);
                redis.command("CLIENT", "KILL", "TYPE", "pubsub");
                redis.command("CLIENT", "KILL", "TYPE", "normal");

                within(
                        WAIT_LIMIT.dividedBy(2),
                        () -> assertThatCode(() -> lease.extend(ofSeconds(60))).doesNotThrowAnyException());
            } finally {
                hanging.complete(PASSWORD);
            }
        }
    }

    @Test
    void aCredentialsProviderThatFailsAtTheStartIsBlamed() {
        try (RedisServer redis = RedisServer.start("--requirepass", "pw");
                RedisClient lettuce = RedisClient.create()) {
            RedisURI uri = uri(redis, () -> {
                throw new IllegalStateException("the vault is sealed");
            });

            assertThatThrownBy(() -> HoldfastRedis.builder(lettuce, uri).build())
                    .isInstanceOf(StoreUnavailableException.class)
                    .hasMessageContainingAll("credentials provider", "the vault is sealed");
        }
    }

    private static RedisURI uri(RedisServer redis, Supplier<RedisCredentials> credentials) {
        return RedisURI.Builder.redis("127.0.0.1", redis.port())
                .withAuthentication(RedisCredentialsProvider.from(credentials))
                .build();
    }
}
