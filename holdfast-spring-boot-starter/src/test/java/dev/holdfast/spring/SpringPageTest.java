package dev.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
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
import org.springframework.aop.support.AopUtils;

/** The examples of the Spring page compile, and an application that has them starts. */
class SpringPageTest {
    private static final Pattern EXAMPLE = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);

    /** What the examples take for granted. */
    private static final String SURROUNDINGS = """
            import dev.holdfast.*;
            import dev.holdfast.spring.*;
            import java.util.*;
            import org.springframework.scheduling.annotation.Scheduled;
            import org.springframework.transaction.annotation.Transactional;
            import reactor.core.publisher.Mono;

            public class Examples {
                interface Stock {
                    int count(String sku);
                    void save(String sku, int count);
                    void saveIfNewest(String sku, int count, long token);
                }
                interface Warehouse { Mono<Void> reserve(String sku, long token); }
                interface Reports { void send(); }
                Stock stock;
                Warehouse warehouse;
                Reports reports;
            """;

    @Test
    void everyExampleCompilesAndPassesTheStartUp(@TempDir Path directory) throws Exception {
        List<String> examples = EXAMPLE.matcher(Files.readString(Path.of("../docs/spring.md")))
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(examples).isNotEmpty();
        compile(Files.writeString(directory.resolve("Examples.java"), SURROUNDINGS + String.join("", examples) + "}"));

        URL[] classes = {directory.toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(classes, getClass().getClassLoader());
                App app = new App().with(loader)) {
            Class<?> type = loader.loadClass("Examples");

            assertThat(AopUtils.isAopProxy(app.start(type).bean(type))).isTrue();
        }
    }

    private static void compile(Path file) {
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        String classPath = System.getProperty("java.class.path");
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, errors, "-parameters", "-proc:none", "-cp", classPath, file.toString());
        assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
    }
}
