package dev.holdfast.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** Compiles the plain Java examples of one page of the manual, so that a test can run them. */
final class PageExamples {
    private static final Pattern EXAMPLE = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);

    private PageExamples() {}

    /** {@code surroundings} is the class {@code Examples}, with a {@code %s} for each example in turn. */
    static URLClassLoader compile(String page, String surroundings, Path directory) throws IOException {
        Object[] examples = EXAMPLE.matcher(Files.readString(Path.of("../../docs", page)))
                .results()
                .map(match -> match.group(1))
                .toArray();
        Path file = Files.writeString(directory.resolve("Examples.java"), surroundings.formatted(examples));
        String classPath = System.getProperty("java.class.path");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", classPath, file.toString()))
                .isZero();
        return new URLClassLoader(new URL[] {directory.toUri().toURL()}, PageExamples.class.getClassLoader());
    }
}
