package dev.holdfast.spring.internal.config;

import dev.holdfast.ConfigurationException;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.SslOptions;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ReflectionUtils;

/** Reads the settings of Spring Data Redis's connection factory, and never its connections. Needs that library. */
final class ConnectionFactories {
    private final ApplicationContext context;

    ConnectionFactories(ApplicationContext context) {
        this.context = context;
    }

    boolean exist() {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(context, RedisConnectionFactory.class).length > 0;
    }

    /**
     * Returns where the only or primary factory leads, if it is of a known kind.
     *
     * @param bundle the application's TLS material, for Jedis, whose socket factory does not give it back
     */
    Optional<RedisTarget> target(Supplier<@Nullable SslOptions> bundle) {
        Object factory = context.getBeanProvider(RedisConnectionFactory.class).getIfUnique();
        if (factory instanceof LettuceConnectionFactory lettuce) {
            return Optional.of(of(lettuce));
        }
        if (factory instanceof JedisConnectionFactory jedis) {
            RedisTarget target = of(Stream.<RedisConfiguration>of(
                            jedis.getSentinelConfiguration(),
                            jedis.getClusterConfiguration(),
                            jedis.getStandaloneConfiguration())
                    .filter(configuration -> configuration != null)
                    .findFirst()
                    .orElseThrow());
            return Optional.of(
                    jedis.isUseSsl() ? target.secure(SslOptions.create()).secure(bundle.get()) : target);
        }
        return Optional.empty();
    }

    private static RedisTarget of(LettuceConnectionFactory factory) {
        RedisTarget target = of(configurationOf(factory));
        if (!factory.isUseSsl()) {
            return target;
        }
        return target.secure(factory.getClientConfiguration()
                .getClientOptions()
                .map(ClientOptions::getSslOptions)
                .orElseGet(SslOptions::create));
    }

    private static RedisConfiguration configurationOf(LettuceConnectionFactory factory) {
        RedisStandaloneConfiguration single = factory.getStandaloneConfiguration();
        boolean given = !(single.getHostName().equals("localhost") && single.getPort() == 6379)
                && single.getHostName().equals(factory.getHostName())
                && single.getPort() == factory.getPort();
        return Stream.<@Nullable RedisConfiguration>of(
                        factory.getSentinelConfiguration(),
                        factory.getClusterConfiguration(),
                        factory.getSocketConfiguration(),
                        given ? single : null)
                .filter(configuration -> configuration != null)
                .findFirst()
                .orElseGet(() -> hiddenConfiguration(factory));
    }

    /**
     * The standalone getter says "localhost:6379" also for a list of replicas, and for a server that was passed in as a
     * plain {@code RedisConfiguration}. Only a private field tells these apart, and a guess could split the locks.
     */
    private static RedisConfiguration hiddenConfiguration(LettuceConnectionFactory factory) {
        Field field = ReflectionUtils.findField(LettuceConnectionFactory.class, "configuration");
        Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(factory), factory);
        if (field != null
                && field.trySetAccessible()
                && ReflectionUtils.getField(field, target) instanceof RedisConfiguration configuration) {
            return configuration;
        }
        throw new ConfigurationException(
                "Holdfast cannot read the address of the application's LettuceConnectionFactory. Set holdfast.uri.");
    }

    private static RedisTarget of(RedisConfiguration configuration) {
        if (configuration instanceof RedisSentinelConfiguration sentinel) {
            return RedisTarget.sentinel(
                            nodes(sentinel.getSentinels()),
                            sentinel.getDatabase(),
                            sentinel.getMaster() == null
                                    ? null
                                    : sentinel.getMaster().getName(),
                            sentinel.getSentinelUsername(),
                            text(sentinel.getSentinelPassword()))
                    .login(sentinel.getUsername(), text(sentinel.getPassword()));
        }
        if (configuration instanceof RedisClusterConfiguration cluster) {
            return RedisTarget.cluster(nodes(cluster.getClusterNodes()))
                    .login(cluster.getUsername(), text(cluster.getPassword()));
        }
        if (configuration instanceof RedisStandaloneConfiguration single) {
            return RedisTarget.standalone(
                            RedisTarget.node(single.getHostName(), single.getPort()), single.getDatabase())
                    .login(single.getUsername(), text(single.getPassword()));
        }
        if (configuration instanceof RedisStaticMasterReplicaConfiguration) {
            throw DataRedisSettings.staticReplicas();
        }
        throw new ConfigurationException("Holdfast cannot follow the application's "
                + configuration.getClass().getSimpleName() + ". Set holdfast.uri to a TCP address of that Redis.");
    }

    private static List<String> nodes(Collection<RedisNode> nodes) {
        return nodes.stream()
                .map(node -> RedisTarget.node(String.valueOf(node.getHost()), String.valueOf(node.getPort())))
                .toList();
    }

    private static @Nullable String text(RedisPassword password) {
        return password.map(String::new).orElse(null);
    }
}
