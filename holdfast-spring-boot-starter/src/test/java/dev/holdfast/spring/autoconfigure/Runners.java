package dev.holdfast.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.THROWABLE;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.util.ClassUtils;

/** Contexts to test with. These tests also run on Boot 4, so a class that moved there is found by its name. */
final class Runners {

    private Runners() {}

    /** What the application uses to reach Redis. */
    enum Library {
        NONE,
        LETTUCE,
        JEDIS
    }

    static ApplicationContextRunner starter() {
        return forOwnClient().withPropertyValues("holdfast.redis.timeout=30s");
    }

    /** Sets no property, which a client of the application's would be warned of. */
    static ApplicationContextRunner forOwnClient() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SslAutoConfiguration.class,
                        HoldfastAutoConfiguration.class,
                        HoldfastActuatorAutoConfiguration.class,
                        HoldfastIntegrationAutoConfiguration.class,
                        HoldfastMetricsAutoConfiguration.class))
                .withBean(OwnServersOnly.class);
    }

    static ApplicationContextRunner inMemory() {
        return starter().withPropertyValues("holdfast.uri=memory:");
    }

    static ApplicationContextRunner with(Library library) {
        if (library == Library.NONE) {
            return starter().withClassLoader(new FilteredClassLoader("org.springframework.data.redis"));
        }
        return starter().withConfiguration(dataRedis()).withPropertyValues("spring.data.redis.client-type=" + library);
    }

    static AutoConfigurations dataRedis() {
        return AutoConfigurations.of(bootClass(
                "autoconfigure.data.redis.RedisAutoConfiguration",
                "data.redis.autoconfigure.DataRedisAutoConfiguration"));
    }

    static AutoConfigurations allOfTheStarter() {
        return AutoConfigurations.of(ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.startsWith("dev.holdfast."))
                .map(name -> ClassUtils.resolveClassName(name, null))
                .toArray(Class<?>[]::new));
    }

    /** Tells whether the tests run on a Boot before this one, as in the matrix. */
    static boolean bootIsBefore(int major, int minor) {
        String[] version = SpringBootVersion.getVersion().split("\\.", -1);
        return Integer.parseInt(version[0]) * 100 + Integer.parseInt(version[1]) < major * 100 + minor;
    }

    static String health(ApplicationContext context) {
        Object health = ReflectionTestUtils.invokeMethod(context.getBean("holdfastHealthIndicator"), "health");
        return health.toString();
    }

    static Class<?> bootClass(String in3, String in4) {
        String root = "org.springframework.boot.";
        return ClassUtils.resolveClassName(root + (ClassUtils.isPresent(root + in3, null) ? in3 : in4), null);
    }

    /** Takes a lock through the context's client, and expects to see it among these keys. */
    static void assertLocksIn(ApplicationContextRunner runner, Supplier<List<String>> keys) {
        runner.run(context -> {
            try (Lease lease =
                    context.getBean(Holdfast.class).getMutex("witness").acquire()) {
                assertThat(keys.get()).anyMatch(key -> key.contains("witness"));
            }
        });
    }

    static void assertRefused(ApplicationContextRunner runner, String words) {
        runner.run(context -> {
            assertThat(context).hasFailed();
            assertThat(Stream.iterate(context.getStartupFailure(), Objects::nonNull, Throwable::getCause))
                    .filteredOn(ConfigurationException.class::isInstance)
                    .singleElement(THROWABLE)
                    .hasMessageContaining(words);
        });
    }
}
