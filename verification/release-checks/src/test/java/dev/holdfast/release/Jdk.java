package dev.holdfast.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Runs a tool of the JDK in this JVM, and requires that it succeeds. */
final class Jdk {
    private Jdk() {}

    static void run(String tool, Object... arguments) {
        StringWriter text = new StringWriter();
        PrintWriter output = new PrintWriter(text, true);
        String[] words = Stream.of(arguments).map(Object::toString).toArray(String[]::new);
        int status = ToolProvider.findFirst(tool).orElseThrow().run(output, output, words);
        assertThat(status).as("%s said: %s", tool, text).isZero();
    }
}
