package dev.holdfast.spring.internal.config;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Reads where the application's Redisson leads, since a file of its own can override {@code spring.data.redis}. */
final class RedissonClients {
    private static final String TYPE = "org.redisson.api.RedissonClient";

    /** Redisson's configuration has one of these fields set. No public getter tells which without changing it. */
    private static final List<Layout> LAYOUTS = List.of(
            new Layout("singleServerConfig", "address", "redis"),
            new Layout("masterSlaveServersConfig", "masterAddress", "redis"),
            new Layout("replicatedServersConfig", "nodeAddresses", "redis"),
            new Layout("sentinelServersConfig", "sentinelAddresses", "redis-sentinel"),
            new Layout("clusterServersConfig", "nodeAddresses", "redis-cluster"));

    private RedissonClients() {}

    static Stream<StoreSource> in(ApplicationContext context) {
        if (!ClassUtils.isPresent(TYPE, context.getClassLoader())) {
            return Stream.empty();
        }
        Map<String, ?> clients =
                context.getBeansOfType(ClassUtils.resolveClassName(TYPE, context.getClassLoader()), false, false);
        return clients.values().stream()
                .flatMap(client -> Stream.ofNullable(new BeanWrapperImpl(client).getPropertyValue("config")))
                .flatMap(config -> LAYOUTS.stream().flatMap(layout -> layout.uriIn(config)))
                .map(uri -> new StoreSource("Redisson's configuration", uri, false));
    }

    private record Layout(String field, String addresses, String scheme) {

        Stream<String> uriIn(Object config) {
            Object servers = new DirectFieldAccessor(config).getPropertyValue(field);
            if (servers == null) {
                return Stream.empty();
            }
            BeanWrapper settings = new BeanWrapperImpl(servers);
            Object given = settings.getPropertyValue(addresses);
            Stream<?> nodes = given instanceof Collection<?> several ? several.stream() : Stream.ofNullable(given);
            String hosts = nodes.map(node -> node.toString().replaceAll("^\\w+://(.*@)?|/.*", ""))
                    .collect(Collectors.joining(","));
            Object database = settings.isReadableProperty("database") ? settings.getPropertyValue("database") : 0;
            Object master = settings.isReadableProperty("masterName") ? settings.getPropertyValue("masterName") : null;
            return Stream.of(RedisTarget.withParameter(scheme + "://" + hosts + "/" + database, "master", master));
        }
    }
}
