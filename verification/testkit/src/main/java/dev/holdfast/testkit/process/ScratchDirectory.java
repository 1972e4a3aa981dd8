package dev.holdfast.testkit.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary directory that is deleted on closing, or when this JVM ends. */
public final class ScratchDirectory implements AutoCloseable {
    private final Path path;
    private final ExitCommand deletion;

    public ScratchDirectory() {
        try {
            path = Files.createTempDirectory("holdfast-").toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        deletion = new ExitCommand("rm -rf -- \"$1\"", path.toString());
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() {
        deletion.runNow();
    }
}
