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
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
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
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SslAutoConfiguration.class,
                        HoldfastAutoConfiguration.class,
                        HoldfastActuatorAutoConfiguration.class,
                        HoldfastIntegrationAutoConfiguration.class,
                        HoldfastMetricsAutoConfiguration.class))
                .withPropertyValues("holdfast.redis.timeout=30s")
                .withBean(OwnServersOnly.class);
    }

    static ApplicationContextRunner inMemory() {
        return starter().withPropertyValues("holdfast.uri=memory:");
    }

    static ApplicationContextRunner with(Library library) {
        if (library == Library.NONE) {
            return starter().withClassLoader(new FilteredClassLoader("org.springframework.data.redis"));
        }
        return starter()
                .withConfiguration(AutoConfigurations.of(bootClass(
                        "autoconfigure.data.redis.RedisAutoConfiguration",
                        "data.redis.autoconfigure.DataRedisAutoConfiguration")))
                .withPropertyValues("spring.data.redis.client-type=" + library);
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
