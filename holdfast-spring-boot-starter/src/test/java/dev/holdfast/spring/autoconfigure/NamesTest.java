package dev.holdfast.spring.autoconfigure;

import static dev.holdfast.spring.autoconfigure.Runners.inMemory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.spring.Idempotent;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.type.classreading.SimpleMetadataReaderFactory;
import org.springframework.util.ClassUtils;

/** Applications rely on these names. Add to them, and never change one. */
class NamesTest {
    private static final String ROOT = "dev.holdfast.spring.";
    private static final List<String> AUTO_CONFIGURATIONS = Stream.of(
                    "", "Annotation", "Actuator", "Fence", "Integration", "Metrics", "Web")
            .map(part -> ROOT + "autoconfigure.Holdfast" + part + "AutoConfiguration")
            .toList();

    @Test
    void publicTypes() throws Exception {
        List<String> found = new ArrayList<>();
        for (Resource file : ofTheStarter("dev/holdfast/spring/**/*.class")) {
            String name = new SimpleMetadataReaderFactory()
                    .getMetadataReader(file)
                    .getClassMetadata()
                    .getClassName();
            boolean anonymous = name.matches(".*\\$\\d+");
            if (!anonymous
                    && !name.contains(".internal.")
                    && isVisible(ClassUtils.resolveClassName(name, null))
                    && !AUTO_CONFIGURATIONS.contains(name)) {
                found.add(name.substring(ROOT.length()));
            }
        }

        assertThat(found)
                .containsOnly(
                        "WithLock",
                        "WithLock$List",
                        "RunOnce",
                        "Idempotent",
                        "AlreadyDoneException",
                        "CurrentLease",
                        "LockNameCustomizer",
                        "LockNames",
                        "autoconfigure.HoldfastBuilderCustomizer",
                        "integration.HoldfastLockRegistry",
                        "test.AutoConfigureHoldfast");
    }

    @Test
    void autoConfigurations() {
        assertThat(ImportCandidates.load(AutoConfiguration.class, null).getCandidates())
                .filteredOn(name -> name.startsWith(ROOT))
                .hasSameElementsAs(AUTO_CONFIGURATIONS);
    }

    @Test
    void attributes() {
        assertThat(WithLock.class.getDeclaredMethods())
                .extracting(Method::getName)
                .containsOnly(
                        "name",
                        "key",
                        "each",
                        "mode",
                        "waitFor",
                        "skipIfBusy",
                        "fair",
                        "leaseTime",
                        "maxHoldTime",
                        "client");
        assertThat(RunOnce.class.getDeclaredMethods())
                .extracting(Method::getName)
                .containsOnly("name", "leaseTime", "maxHoldTime", "client");
        assertThat(Idempotent.class.getDeclaredMethods())
                .extracting(Method::getName)
                .containsOnly(
                        "name", "key", "rememberFor", "waitFor", "skipIfDone", "leaseTime", "maxHoldTime", "client");
    }

    @Test
    void beans() {
        inMemory()
                .withPropertyValues("management.endpoints.web.exposure.include=holdfast")
                .run(context -> assertThat(context.getBeanDefinitionNames())
                        .contains(
                                "holdfast",
                                "holdfastShutdown",
                                "holdfastMetrics",
                                "holdfastHealthIndicator",
                                "holdfastEndpoint",
                                "holdfastLockRegistry"));
    }

    @Test
    void propertiesWithTheirTextsForTheIde() throws Exception {
        String metadata = ofTheStarter("META-INF/spring-configuration-metadata.json")
                .get(0)
                .getContentAsString(UTF_8);
        List<?> properties =
                (List<?>) JsonParserFactory.getJsonParser().parseMap(metadata).get("properties");

        assertThat(properties.stream().map(property -> (Map<?, ?>) property))
                .allMatch(property -> property.containsKey("description"))
                .map(property -> String.valueOf(property.get("name")))
                .filteredOn(name -> !name.startsWith("management.endpoint.holdfast."))
                .containsOnly(
                        "holdfast.uri",
                        "holdfast.client-name",
                        "holdfast.lease-time",
                        "holdfast.renewal-interval",
                        "holdfast.max-hold-time",
                        "holdfast.outage-limit",
                        "holdfast.break-deadlocks",
                        "holdfast.connect-lazily",
                        "holdfast.max-pending-calls",
                        "holdfast.release",
                        "holdfast.history",
                        "holdfast.history-size",
                        "holdfast.long-hold-warning",
                        "holdfast.data-source",
                        "holdfast.redis.handoff",
                        "holdfast.fence.enabled",
                        "holdfast.fence.exclude",
                        "holdfast.web.problem-details",
                        "holdfast.shutdown-grace",
                        "holdfast.redis.prefix",
                        "holdfast.redis.interop",
                        "holdfast.redis.timeout",
                        "holdfast.redis.replicas",
                        "holdfast.redis.sharded",
                        "holdfast.redis.ssl-bundle",
                        "holdfast.metrics.enabled",
                        "holdfast.metrics.groups",
                        "management.health.holdfast.enabled");
    }

    private static boolean isVisible(Class<?> type) {
        Class<?> outer = type.getEnclosingClass();
        return Modifier.isPublic(type.getModifiers()) && (outer == null || isVisible(outer));
    }

    private static List<Resource> ofTheStarter(String pattern) throws Exception {
        String home = WithLock.class.getResource("WithLock.class").toString();
        String root = home.substring(0, home.lastIndexOf("dev/holdfast/spring/"));
        return List.of(new PathMatchingResourcePatternResolver().getResources(root + pattern));
    }
}
