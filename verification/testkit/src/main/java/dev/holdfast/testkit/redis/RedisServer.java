package dev.holdfast.testkit.redis;

import static java.util.Objects.requireNonNull;

import dev.holdfast.testkit.net.LocalServer;
import dev.holdfast.testkit.net.Sockets;
import dev.holdfast.testkit.net.TestCertificate;
import dev.holdfast.testkit.process.Processes;
import dev.holdfast.testkit.process.ScratchDirectory;
import dev.holdfast.testkit.process.ServerBinary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A private Redis or Valkey on a loopback port, with no persistence. It never outlives this JVM. The executable comes
 * from {@code HOLDFAST_REDIS_SERVER}, else {@code PATH}, else the checkout's {@code .tools} folder.
 */
public final class RedisServer implements LocalServer, AutoCloseable {
    static final ServerBinary BINARY =
            new ServerBinary("redis", "HOLDFAST_REDIS_SERVER", List.of("redis-server", "valkey-server"), List.of());

    private static final int PORT_ATTEMPTS = 10;

    private final Path binary = BINARY.find();
    private final ScratchDirectory directory = new ScratchDirectory();
    private final Path config = directory.path().resolve("redis.conf");
    private final List<String> arguments;
    private final @Nullable TestCertificate certificate;
    private final int port;
    private final boolean sentinel;
    private volatile Process process;
    private volatile boolean frozen;

    /** {@code tls} is given the server's own directory, and returns the certificate to use, if any. */
    RedisServer(Function<Path, Optional<TestCertificate>> tls, boolean sentinel, List<String> arguments) {
        this.arguments = arguments;
        this.sentinel = sentinel;
        try {
            certificate = tls.apply(directory.path()).orElse(null);
            int candidate;
            Optional<Process> launched;
            int attempts = 0;
            do {
                candidate = Sockets.freePort();
                writeConfig(candidate);
                launched = RedisProcess.launch(binary, config, sentinel);
            } while (launched.isEmpty() && ++attempts < PORT_ATTEMPTS);
            port = candidate;
            process = launched.orElseThrow(() -> new IllegalStateException("Every port that was tried was taken"));
        } catch (RuntimeException e) {
            directory.close();
            throw e;
        }
    }

    /** Starts a server, with more settings as on its command line: {@code start("--requirepass", "secret")}. */
    public static RedisServer start(String... arguments) {
        return new RedisServer(directory -> Optional.empty(), false, List.of(arguments));
    }

    /** Starts a server that speaks only TLS, under a new {@link #certificate()}. It asks clients for none. */
    public static RedisServer startTls(String... arguments) {
        return new RedisServer(directory -> Optional.of(new TestCertificate(directory)), false, List.of(arguments));
    }

    /** Returns {@code redis://127.0.0.1:port}, or {@code rediss://…}, without any password. */
    public String uri() {
        return (certificate == null ? "redis://" : "rediss://") + Sockets.HOST + ":" + port;
    }

    /** Returns the port, which a restart keeps. */
    @Override
    public int port() {
        return port;
    }

    /** Returns the id of the latest process. */
    public long pid() {
        return process.pid();
    }

    /** Returns the certificate of a server from {@link #startTls}. */
    public TestCertificate certificate() {
        if (certificate == null) {
            throw new IllegalStateException("This server has no certificate. Start it with startTls.");
        }
        return certificate;
    }

    /** Kills the server, as a crash would, and waits until it has gone. */
    public synchronized void stop() {
        Processes.kill(process);
        frozen = false;
    }

    /** Stops the server if it runs, and starts an empty one on the same port. */
    public synchronized void restart() {
        stop();
        try {
            // Replication writes a snapshot even with persistence off.
            Files.deleteIfExists(directory.path().resolve("dump.rdb"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        process = RedisProcess.launch(binary, config, sentinel)
                .orElseThrow(() -> new IllegalStateException("Another process has taken port " + port));
    }

    /** Pauses the process with SIGSTOP. Its connections stay open, and the kernel still accepts new ones. */
    public void freeze() {
        frozen = true;
        Processes.freeze(process);
    }

    /** Lets a frozen server go on. */
    public void thaw() {
        Processes.thaw(process);
        frozen = false;
    }

    /** Tells whether the server is neither stopped nor frozen. */
    public boolean isRunning() {
        return process.isAlive() && !frozen;
    }

    /** Thaws the server if it is frozen, and restarts it, empty, if it is stopped. */
    public synchronized void revive() {
        if (!process.isAlive()) {
            restart();
        } else if (frozen) {
            thaw();
        }
    }

    /** Changes a setting, now and for later restarts. */
    public void configure(String name, String value) {
        command("CONFIG", "SET", name, value);
        try {
            Files.writeString(config, RedisConfig.of(List.of("--" + name, value)), StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns what the latest process has logged. */
    public String log() {
        return RedisProcess.read(directory.path().resolve("redis.log"));
    }

    /** Opens a connection for the test's own use, authenticated if {@code --requirepass} was given. */
    public RedisConnection connect() {
        if (!process.isAlive()) {
            throw new IllegalStateException("The server on port " + port + " is stopped");
        }
        RedisConnection connection = certificate == null
                ? new RedisConnection(port)
                : new RedisConnection(certificate.sslContext().getSocketFactory(), port);
        int password = arguments.lastIndexOf("--requirepass") + 1;
        try {
            if (password > 0) {
                connection.command("AUTH", arguments.get(password));
            }
            return connection;
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /**
     * Runs one command on a connection of its own, and returns a String, a Long, a List of such values, or null.
     *
     * @throws IllegalStateException if the reply is an error
     */
    public @Nullable Object command(String... words) {
        try (RedisConnection connection = connect()) {
            return connection.command(words);
        }
    }

    /** Runs a command whose reply is an integer. */
    public long integer(String... words) {
        return (Long) requireNonNull(command(words), "The reply is nil");
    }

    /** Runs a command whose reply is an array, and returns the elements as text. */
    public List<String> strings(String... words) {
        List<?> reply = (List<?>) requireNonNull(command(words), "The reply is nil");
        return reply.stream().map(String::valueOf).toList();
    }

    /** Returns every key of database 0, sorted. */
    public List<String> keys() {
        return strings("KEYS", "*").stream().sorted().toList();
    }

    /** Returns a field of {@code INFO}. The connection that asks counts among {@code connected_clients}. */
    public String info(String field) {
        return String.valueOf(command("INFO", "all"))
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("INFO has no field " + field));
    }

    @Override
    public String toString() {
        return Sockets.HOST + ":" + port;
    }

    @Override
    public void close() {
        stop();
        directory.close();
    }

    private void writeConfig(int listenPort) {
        List<String> all = new ArrayList<>(List.of("--bind", Sockets.HOST, "--save", "", "--appendonly", "no"));
        if (certificate == null) {
            all.addAll(List.of("--port", Integer.toString(listenPort)));
        } else {
            String pem = certificate.certificatePem().toString();
            all.addAll(List.of("--port", "0", "--tls-port", Integer.toString(listenPort), "--tls-auth-clients", "no"));
            all.addAll(List.of("--tls-cert-file", pem, "--tls-ca-cert-file", pem));
            all.addAll(List.of("--tls-key-file", certificate.keyPem().toString()));
        }
        all.addAll(arguments);
        try {
            Files.writeString(config, RedisConfig.of(all));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
