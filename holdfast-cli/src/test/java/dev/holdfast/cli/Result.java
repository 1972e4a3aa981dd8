package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdfast.cli.view.Output;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;

/** How one use of the command ended. */
record Result(int code, String out, String err) {
    static final ObjectMapper JSON = new ObjectMapper();

    /** Runs the command in this JVM. */
    static Result of(String uri, String... words) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = new Cli(Invocation.of(List.of(words), uri), new Output(out), new PrintWriter(err)).execute();
        return new Result(code, out.toString(), err.toString());
    }

    /** Checks the exit code, and that nothing went to standard error. */
    Result quiet(int expected) {
        assertThat(code).as(toString()).isEqualTo(expected);
        assertThat(err).isEmpty();
        return this;
    }

    /** Checks the exit code, and that standard error has one line, with these parts. */
    Result failed(int expected, String... parts) {
        assertThat(code).as(toString()).isEqualTo(expected);
        assertThat(err).startsWith("holdfast: ").hasLineCount(1).contains(parts);
        return this;
    }

    JsonNode json() {
        try {
            return JSON.readTree(out);
        } catch (JsonProcessingException e) {
            throw new AssertionError(toString(), e);
        }
    }
}
