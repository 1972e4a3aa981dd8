package dev.holdfast.cli.view;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;

/** Standard output. Unlike {@code System.out} it fails when its reader has gone, which ends a long listing. */
public final class Output {
    private final Writer writer;

    /** Buffers what goes to {@code writer}. */
    public Output(Writer writer) {
        this.writer = new BufferedWriter(writer);
    }

    /** Writes text as it is. */
    public void print(String text) {
        try {
            writer.write(text);
        } catch (IOException e) {
            throw failed(e);
        }
    }

    /** Writes text as it is, and ends the line. */
    public void line(String text) {
        print(text + "\n");
    }

    /** Sends what is buffered. */
    public void flush() {
        try {
            writer.flush();
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private static UncheckedIOException failed(IOException cause) {
        return new UncheckedIOException("Cannot write the output: " + cause.getMessage(), cause);
    }
}
