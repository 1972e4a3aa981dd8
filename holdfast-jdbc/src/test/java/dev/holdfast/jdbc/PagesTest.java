package dev.holdfast.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PagesTest {
    private static final Pattern EXAMPLE = Pattern.compile("```java jdbc\n(.*?)```", Pattern.DOTALL);
    private static final String SURROUNDINGS = """
            import dev.holdfast.*;
            import dev.holdfast.jdbc.*;
            import java.sql.Connection;
            import java.time.Duration;
            class Example {
                interface Stock { void sellOne(Connection connection); }
                Stock stock;
                Holdfast holdfast;
                void run(javax.sql.DataSource dataSource) throws Exception { %s }
            }
            """;

    @ParameterizedTest
    @ValueSource(strings = {"fence.md", "sql.md"})
    void theExampleCompiles(String page, @TempDir Path directory) throws IOException {
        String example = EXAMPLE.matcher(Files.readString(Path.of("../docs", page)))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        Path file = Files.writeString(directory.resolve("Example.java"), SURROUNDINGS.formatted(example));

        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                System.getProperty("java.class.path"),
                                file.toString()))
                .isZero();
    }
}
