package dev.holdfast.testkit.manual;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** Compiles the examples of a page of the manual, so that a test can run them. */
public final class PageExamples {
    private static final Pattern PUBLIC_CLASS = Pattern.compile("^public class (\\w+)", Pattern.MULTILINE);

    private PageExamples() {}

    /** Returns the code blocks whose opening fence matches {@code tag}, which is a regular expression. */
    public static List<String> blocks(Path page, String tag) throws IOException {
        return Pattern.compile("```" + tag + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(page))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    /** {@code surroundings} is the class {@code Examples}, with a {@code %s} for each plain Java example in turn. */
    static URLClassLoader compile(String page, String surroundings, Path directory) throws IOException {
        Object[] examples = blocks(Path.of("../../docs", page), "java").toArray();
        return compileFiles(List.of(surroundings.formatted(examples)), directory);
    }

    /** Compiles whole source files against the test's class path. */
    public static URLClassLoader compileFiles(List<String> sources, Path directory) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(
                "-encoding", "UTF-8", "-parameters", "-proc:none", "-cp", System.getProperty("java.class.path")));
        for (String source : sources) {
            Matcher name = PUBLIC_CLASS.matcher(source);
            Path file = directory.resolve((name.find() ? name.group(1) : "Examples") + ".java");
            arguments.add(Files.writeString(file, source).toString());
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        if (ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments.toArray(String[]::new)) != 0) {
            throw new AssertionError(errors.toString(StandardCharsets.UTF_8));
        }
        return new URLClassLoader(new URL[] {directory.toUri().toURL()}, PageExamples.class.getClassLoader());
    }
}
