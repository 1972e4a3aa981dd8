package dev.holdfast.spring.internal.config;

import static java.util.Objects.requireNonNull;

import dev.holdfast.ConfigurationException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A bean of Redis connection details. The types of Boot 3 and 4 share only their getters' names, hence reflection. */
final class ServiceConnection {
    private static final List<String> TYPES = List.of(
            "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

    private final Object details;

    private ServiceConnection(Object details) {
        this.details = details;
    }

    /** Passes over the bean that Boot makes of the properties, which hides that a URL was {@code rediss://}. */
    static Optional<ServiceConnection> find(ApplicationContext context) {
        ClassLoader loader = context.getClassLoader();
        return TYPES.stream()
                .filter(type -> ClassUtils.isPresent(type, loader))
                .map(type -> context.getBeanProvider(ClassUtils.resolveClassName(type, loader)))
                .<Object>flatMap(provider -> Stream.ofNullable(provider.getIfAvailable()))
                .filter(bean ->
                        !bean.getClass().getName().matches("org\\.springframework\\.boot\\..*\\.Properties\\w+"))
                .findFirst()
                .map(ServiceConnection::new);
    }

    RedisTarget target(DataRedisSettings settings, BeanFactory beans) {
        Object servers = get(details, "getSentinel");
        RedisTarget target;
        if (servers != null) {
            target = RedisTarget.sentinel(
                    nodes(servers),
                    database(servers),
                    (String) get(servers, "getMaster"),
                    (String) get(servers, "getUsername"),
                    (String) get(servers, "getPassword"));
        } else if ((servers = get(details, "getCluster")) != null) {
            target = RedisTarget.cluster(nodes(servers));
        } else if (get(details, "getMasterReplica") != null) {
            throw DataRedisSettings.staticReplicas();
        } else if ((servers = get(details, "getStandalone")) != null) {
            target = RedisTarget.standalone(node(servers, "getHost", "getPort"), database(servers));
        } else {
            throw new ConfigurationException("The Redis connection details "
                    + details.getClass().getName() + " name no server. Mend them, or set holdfast.uri.");
        }
        // Boot 3 keeps the bundle with the servers, and Boot 4 above them.
        Object bundle = Optional.ofNullable(get(servers, "getSslBundle")).orElseGet(() -> get(details, "getSslBundle"));
        return target.login((String) get(details, "getUsername"), (String) get(details, "getPassword"))
                .secure(bundle == null ? settings.tls(beans) : SslBundleOptions.of((SslBundle) bundle));
    }

    private static List<String> nodes(Object servers) {
        return ((List<?>) require(servers, "getNodes"))
                .stream().map(node -> node(node, "host", "port")).toList();
    }

    private static String node(Object node, String host, String port) {
        return RedisTarget.node((String) require(node, host), require(node, port));
    }

    private static int database(Object servers) {
        return (Integer) require(servers, "getDatabase");
    }

    private static Object require(Object owner, String getter) {
        return requireNonNull(get(owner, getter), () -> getter + " of the Redis connection details returned null");
    }

    /** Returns null also if this generation of Boot lacks the getter. */
    private static @Nullable Object get(Object owner, String getter) {
        Method method = ClassUtils.getMethodIfAvailable(owner.getClass(), getter, new Class<?>[0]);
        if (method == null) {
            return null;
        }
        ReflectionUtils.makeAccessible(method);
        return ReflectionUtils.invokeMethod(method, owner);
    }
}
