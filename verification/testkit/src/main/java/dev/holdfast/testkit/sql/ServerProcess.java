package dev.holdfast.testkit.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.testkit.net.Sockets;
import dev.holdfast.testkit.process.FrozenFamily;
import dev.holdfast.testkit.process.Poll;
import dev.holdfast.testkit.process.Processes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Runs a server on a port that it keeps across restarts. Signals reach its children too, since PostgreSQL has many. */
final class ServerProcess {
    private static final int ATTEMPTS = 5;

    private final Path directory;
    private final IntFunction<List<String>> command;
    private final String readyMessage;
    private final String endSignal;
    private volatile int port;
    private @Nullable Process process;
    private @Nullable FrozenFamily frozen;

    /** {@code command} is given the port. */
    ServerProcess(Path directory, IntFunction<List<String>> command, String readyMessage, String endSignal) {
        this.directory = directory;
        this.command = command;
        this.readyMessage = readyMessage;
        this.endSignal = endSignal;
    }

    int port() {
        return port;
    }

    /** Tries several times, because a port may be taken, or the children of a killed server may not have gone yet. */
    synchronized void start() {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            int candidate = port == 0 ? Sockets.freePort() : port;
            Process started = Processes.startTethered(
                    new ProcessBuilder(command.apply(candidate))
                            .directory(directory.toFile())
                            .redirectErrorStream(true)
                            .redirectOutput(directory.resolve("server.log").toFile()),
                    endSignal);
            process = started;
            // The log decides, because whatever answers on the port might be someone else's server.
            Poll.until("the server is up", () -> !started.isAlive() || log().contains(readyMessage), this::log);
            if (started.isAlive()) {
                port = candidate;
                return;
            }
        }
        throw new IllegalStateException("The server did not start. It said:\n" + log());
    }

    synchronized boolean isAlive() {
        return process != null && process.isAlive();
    }

    synchronized boolean isFrozen() {
        return frozen != null;
    }

    synchronized void freeze() {
        if (process != null && frozen == null) {
            frozen = new FrozenFamily(process);
        }
    }

    synchronized void thaw() {
        if (frozen != null) {
            frozen.thaw();
            frozen = null;
        }
    }

    synchronized void kill() {
        if (process != null && process.isAlive()) {
            (frozen == null ? new FrozenFamily(process) : frozen).kill();
            Processes.kill(process);
        }
        frozen = null;
    }

    /** Ends the server for good. */
    synchronized void end() {
        thaw();
        if (process != null && process.isAlive()) {
            Processes.signal(process, endSignal);
            process.onExit().join();
        }
    }

    String log() {
        try {
            return new String(Files.readAllBytes(directory.resolve("server.log")), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Path write(Path file, String text) {
        try {
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
