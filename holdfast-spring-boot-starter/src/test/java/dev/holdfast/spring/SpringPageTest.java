package dev.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;

/** The examples of the Spring and metrics pages compile, and an application that has the annotated ones starts. */
class SpringPageTest {
    private static final Pattern EXAMPLE = Pattern.compile("```java[^\n]*\n(.*?)```", Pattern.DOTALL);

    /** What the examples take for granted. */
    private static final String SURROUNDINGS = """
            import dev.holdfast.*;
            import dev.holdfast.spring.*;
            import dev.holdfast.micrometer.*;
            import dev.holdfast.spring.autoconfigure.*;
            import io.micrometer.core.instrument.MeterRegistry;
            import io.micrometer.observation.ObservationRegistry;
            import java.time.*;
            import java.util.*;
            import java.util.concurrent.*;
            import org.springframework.beans.factory.annotation.Value;
            import org.springframework.context.annotation.Bean;
            import org.springframework.integration.support.locks.LockRegistry;
            import org.springframework.transaction.support.TransactionTemplate;
            import org.springframework.scheduling.annotation.Scheduled;
            import org.springframework.transaction.annotation.Transactional;
            import reactor.core.publisher.Mono;

            public class Examples {
                interface Stock {
                    int count(String sku);
                    void save(String sku, int count);
                    }
                interface SearchIndex { void putIfNewest(String sku, int count, long token); }
                interface Warehouse { Mono<Void> reserve(String sku, long token); }
                interface Reports { void send(); }
                interface Tenant { static String current() { return "north"; } }
                interface Payments { void charge(String id); }
                public final List<String> charged = new ArrayList<>();
                Payments payments = charged::add;
                Stock stock;
                SearchIndex searchIndex;
                Warehouse warehouse;
                Reports reports;
                Runnable export;
                Executor executor;
                TransactionTemplate transactions;
                Holdfast holdfast;
                LockRegistry lockRegistry;
                MeterRegistry meterRegistry;
                ObservationRegistry observationRegistry;
            """;

    @Test
    void everyExampleCompilesAndPassesTheStartUp(@TempDir Path directory) throws Exception {
        compileExamples("spring.md", directory);

        URL[] classes = {directory.toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(classes, getClass().getClassLoader());
                App app = new App().with(loader)) {
            Class<?> type = loader.loadClass("Examples");

            assertThat(AopUtils.isAopProxy(app.start(type).bean(type))).isTrue();
        }
    }

    @Test
    void theExampleOfADuplicateChargesOnce(@TempDir Path directory) throws Exception {
        String page = Files.readString(Path.of("../docs/duplicates.md"));
        String example = page.split("```java spring", -1)[1].split("```", -1)[0];
        compile(Files.writeString(directory.resolve("Examples.java"), SURROUNDINGS + example + "}"));

        try (URLClassLoader loader = new URLClassLoader(
                        new URL[] {directory.toUri().toURL()}, getClass().getClassLoader());
                App app = new App().with(loader)) {
            Class<?> type = loader.loadClass("Examples");
            Object bean = app.start(type).bean(type);
            Method pay = type.getMethod("pay", String.class);

            pay.invoke(bean, "4711");

            assertThatThrownBy(() -> pay.invoke(bean, "4711")).hasCauseInstanceOf(AlreadyDoneException.class);
            assertThat(type.getField("charged").get(AopProxyUtils.getSingletonTarget(bean)))
                    .isEqualTo(List.of("4711"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"spring-configuration.md", "metrics.md"})
    void everyExampleOfTheOtherPagesCompiles(String page, @TempDir Path directory) throws IOException {
        compileExamples(page, directory);
    }

    /** An example that starts with an annotation is a method, and any other is statements. */
    private static void compileExamples(String page, Path directory) throws IOException {
        List<String> examples = EXAMPLE.matcher(Files.readString(Path.of("../docs", page)))
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(examples).isNotEmpty();
        StringBuilder source = new StringBuilder(SURROUNDINGS);
        for (int i = 0; i < examples.size(); i++) {
            String code = examples.get(i);
            source.append(code.startsWith("@") ? code : "void example%d() throws Throwable {%s}".formatted(i, code));
        }
        compile(Files.writeString(directory.resolve("Examples.java"), source + "}"));
    }

    private static void compile(Path file) {
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        String classPath = System.getProperty("java.class.path");
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, errors, "-parameters", "-proc:none", "-cp", classPath, file.toString());
        assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
    }
}
