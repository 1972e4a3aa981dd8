package dev.holdfast.spring.autoconfigure;

import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.util.ClassUtils;

/** A service connection, as Testcontainers or Docker Compose would add it, of the type that this Boot has. */
final class Details {
    private static final Class<?> TYPE = Runners.bootClass(
            "autoconfigure.data.redis.RedisConnectionDetails", "data.redis.autoconfigure.DataRedisConnectionDetails");

    private final Map<String, Object> answers = new HashMap<>();
    private final Map<String, Object> serverAnswers = new HashMap<>();

    private Details(String layout) {
        answers.put("get" + layout, answering(nested(layout), serverAnswers));
    }

    static Details standalone(int port, int database) {
        return new Details("Standalone")
                .withOnServers("getHost", "127.0.0.1")
                .withOnServers("getPort", port)
                .withOnServers("getDatabase", database);
    }

    static Details group(String layout, String addresses) {
        return new Details(layout)
                .withOnServers(
                        "getNodes",
                        Stream.of(addresses.split(",", -1))
                                .map(address -> address.split(":", -1))
                                .map(parts -> BeanUtils.instantiateClass(
                                        nested("Node").getConstructors()[0], parts[0], Integer.valueOf(parts[1])))
                                .toList());
    }

    Details with(String getter, Object value) {
        answers.put(getter, value);
        return this;
    }

    Details withOnServers(String getter, Object value) {
        serverAnswers.put(getter, value);
        return this;
    }

    ApplicationContextRunner addTo(ApplicationContextRunner runner) {
        return addTo(runner, TYPE);
    }

    private <T> ApplicationContextRunner addTo(ApplicationContextRunner runner, Class<T> type) {
        return runner.withBean("details", type, () -> answering(type, answers));
    }

    private static Class<?> nested(String name) {
        return ClassUtils.resolveClassName(TYPE.getName() + "$" + name, null);
    }

    private static <T> T answering(Class<T> type, Map<String, Object> answers) {
        Object identity = new Object();
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getDeclaringClass() == Object.class
                        ? method.invoke(identity, arguments)
                        : answers.get(method.getName())));
    }
}
