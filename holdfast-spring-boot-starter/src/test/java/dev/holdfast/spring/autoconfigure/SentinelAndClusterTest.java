package dev.holdfast.spring.autoconfigure;

import static dev.holdfast.spring.autoconfigure.Runners.assertLocksIn;
import static dev.holdfast.spring.autoconfigure.Runners.assertRefused;
import static dev.holdfast.spring.autoconfigure.Runners.with;

import dev.holdfast.spring.autoconfigure.Runners.Library;
import dev.holdfast.testkit.redis.RedisCluster;
import dev.holdfast.testkit.redis.SentinelGroup;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SentinelAndClusterTest {
    private static final String PASSWORD = "data@?x=&+";
    private static final String SENTINEL_PASSWORD = "watch@?x=&+%41";

    @AutoClose
    private static final SentinelGroup group = SentinelGroup.builder()
            .sentinels(1)
            .replicas(0)
            .password(PASSWORD)
            .sentinelPassword(SENTINEL_PASSWORD)
            .start();

    @AutoClose
    private static final RedisCluster cluster = RedisCluster.builder()
            .masters(2)
            .replicas(0)
            .password(PASSWORD)
            .tls()
            .start();

    @ParameterizedTest
    @EnumSource
    void followsSentinels(Library library) {
        assertLocksIn(
                with(library)
                        .withPropertyValues(
                                "spring.data.redis.password=" + PASSWORD,
                                "spring.data.redis.sentinel.master=" + SentinelGroup.MASTER_NAME,
                                "spring.data.redis.sentinel.nodes=" + group.addresses(),
                                "spring.data.redis.sentinel.password=" + SENTINEL_PASSWORD),
                group::keys);
    }

    @ParameterizedTest
    @EnumSource
    void followsAClusterOverTls(Library library) {
        assertLocksIn(
                TlsTest.withBundle(with(library), cluster.certificate())
                        .withPropertyValues(
                                "spring.data.redis.password=" + PASSWORD,
                                "spring.data.redis.ssl.bundle=redis",
                                "spring.data.redis.timeout=30s",
                                "spring.data.redis.cluster.nodes=" + cluster.addresses()),
                cluster::keys);
    }

    @Test
    void followsAServiceConnectionToSentinels() {
        assertLocksIn(
                Details.group("Sentinel", group.addresses())
                        .with("getPassword", PASSWORD)
                        .withOnServers("getMaster", SentinelGroup.MASTER_NAME)
                        .withOnServers("getDatabase", 0)
                        .withOnServers("getPassword", SENTINEL_PASSWORD)
                        .addTo(with(Library.NONE)),
                group::keys);
    }

    @Test
    void aServiceConnectionWithoutABundleKeepsTheTlsOfTheProperties() {
        assertLocksIn(
                Details.group("Cluster", cluster.addresses())
                        .with("getPassword", PASSWORD)
                        .addTo(TlsTest.withBundle(with(Library.NONE), cluster.certificate()))
                        .withPropertyValues("spring.data.redis.ssl.bundle=redis"),
                cluster::keys);
    }

    @Test
    void namesTheSentinelPropertyThatIsMissing() {
        assertRefused(
                with(Library.NONE).withPropertyValues("spring.data.redis.sentinel.master=locks"), "sentinel.nodes");
        assertRefused(
                with(Library.NONE).withPropertyValues("spring.data.redis.sentinel.nodes=" + group.addresses()),
                "sentinel.master");
    }
}
