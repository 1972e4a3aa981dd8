package dev.holdfast.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.redis.HoldfastRedis;
import dev.holdfast.testkit.redis.RedisCluster;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SentinelGroup;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Users hand in TLS options, or a Lettuce client of their own. */
class OwnClientTest {

    @Test
    void credentialsAreAskedForAtEachConnectionAndTheClientIsLeftAsItWas() {
        AtomicReference<String> password = new AtomicReference<>("first");
        try (RedisServer redis = RedisServer.start();
                RedisClient lettuce = RedisClient.create()) {
            Acl.setUser(redis, "on >first ~* &* +@all");
            RedisURI uri = RedisURI.Builder.redis("127.0.0.1", redis.port())
                    .withAuthentication(
                            RedisCredentialsProvider.from(() -> RedisCredentials.just("app", password.get())))
                    .build();
            ClientOptions options = lettuce.getOptions();

            try (Holdfast holdfast =
                    HoldfastRedis.builder(lettuce, uri, "prefix=mine:").build()) {
                password.set("second");
                redis.command("ACL", "SETUSER", "app", "resetpass", ">second");
                assertThat(redis.integer("CLIENT", "KILL", "USER", "app")).isEqualTo(2);
                GroupScenario.take(holdfast, "x");
                assertThat(redis.keys()).contains("mine:lock:{x}");
            }

            assertThat(lettuce.getOptions()).isSameAs(options);
            assertThat(lettuce.connect(uri).sync().ping()).isEqualTo("PONG");
        }
    }

    @Test
    void itsAddressMappingIsFollowed() {
        try (RedisServer redis = RedisServer.start();
                RedisServer unreachable = RedisServer.start()) {
            unreachable.stop();
            ClientResources resources = ClientResources.builder()
                    .socketAddressResolver(MappingSocketAddressResolver.create(
                            (HostAndPort announced) -> HostAndPort.of("127.0.0.1", redis.port())))
                    .build();
            try (RedisClient lettuce = RedisClient.create(resources);
                    Holdfast holdfast = HoldfastRedis.builder(lettuce, RedisURI.create(unreachable.uri()))
                            .build()) {
                GroupScenario.take(holdfast).close();
            } finally {
                resources.shutdown().awaitUninterruptibly();
            }
        }
    }

    @Test
    void sentinelsAndTheirPasswordsComeFromTheRedisUri() {
        try (SentinelGroup group = SentinelGroup.builder()
                        .sentinels(1)
                        .password("a")
                        .sentinelPassword("b")
                        .start();
                RedisClient lettuce = RedisClient.create()) {
            RedisURI uri = RedisURI.builder()
                    .withSentinel(RedisURI.create("redis://:b@" + group.addresses()))
                    .withSentinelMasterId(SentinelGroup.MASTER_NAME)
                    .withPassword("a".toCharArray())
                    .build();

            try (Holdfast own =
                            HoldfastRedis.builder(lettuce, uri, "replicas=1").build();
                    Holdfast other = Holdfast.connect(group.uri())) {
                Acl.exercise(own, other);
            }
        }
    }

    @Test
    void aTlsClusterIsReachedByFilesByOptionsAndByAClusterClient() {
        try (RedisCluster cluster =
                        RedisCluster.builder().masters(2).tls().password("pw").start();
                RedisClusterClient lettuce = RedisClusterClient.create(
                        "rediss://:pw@" + cluster.nodes().get(0))) {
            SslOptions trust = SslOptions.builder()
                    .trustManager(cluster.certificate().certificatePem().toFile())
                    .build();
            lettuce.setOptions(ClusterClientOptions.builder().sslOptions(trust).build());
            List<RedisURI> seeds =
                    List.of(RedisURI.create("rediss://:pw@" + cluster.nodes().get(0)));
            String bare = "rediss-cluster://:pw@" + cluster.addresses();

            try (Holdfast byFiles = Holdfast.connect(cluster.uri());
                    Holdfast byOptions = HoldfastRedis.builder(bare, trust).build();
                    Holdfast byClient = HoldfastRedis.builder(lettuce, seeds).build()) {
                Acl.exercise(byFiles, byOptions);
                Acl.exercise(byClient, byFiles);
            }

            assertThat(lettuce.connect().sync().ping()).isEqualTo("PONG");
            refuses(HoldfastRedis.builder(bare.replace("rediss", "redis"), trust), "Use rediss-cluster://");
            refuses(HoldfastRedis.builder(cluster.uri(), trust), "Keep one of the two");
            refuses(HoldfastRedis.builder(lettuce, seeds, "tlsCa=pom.xml"), "does not go with a Lettuce client");
        }
    }

    private static void refuses(Holdfast.Builder builder, String words) {
        assertThatThrownBy(builder::build)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(words);
    }
}
