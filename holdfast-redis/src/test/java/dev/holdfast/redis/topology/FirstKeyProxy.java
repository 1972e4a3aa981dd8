package dev.holdfast.redis.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.holdfast.testkit.redis.RedisConnection;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;

/**
 * Behaves as twemproxy does: it sends a script to the shard of its first key whatever the others are, and hangs up on a
 * command that has no key. The shards are databases of one server, and no word may have a carriage return.
 */
final class FirstKeyProxy implements AutoCloseable {
    private static final Set<String> KEYLESS = Set.of("INFO", "SUBSCRIBE", "PUBLISH", "ROLE", "SCAN");

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final RedisServer redis;
    private final int shards;

    FirstKeyProxy(RedisServer redis, int shards) throws IOException {
        this.redis = redis;
        this.shards = shards;
        serveNext();
    }

    String uri() {
        return "redis://127.0.0.1:" + listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void serveNext() {
        Thread thread = new Thread(this::serve, "testkit-first-key-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private void serve() {
        try (Socket client = listener.accept();
                RedisConnection server = redis.connect()) {
            serveNext();
            BufferedReader in = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
            for (String[] words = read(in); !KEYLESS.contains(words[0]); words = read(in)) {
                String key = words[words[0].startsWith("EVAL") ? 3 : Math.min(1, words.length - 1)];
                server.command("SELECT", Integer.toString(Math.floorMod(key.hashCode(), shards)));
                client.getOutputStream().write(answer(server, words).getBytes(UTF_8));
            }
        } catch (IOException | UncheckedIOException ignored) {
            // One side has closed.
        }
    }

    private static String[] read(BufferedReader in) throws IOException {
        String[] words = new String[Integer.parseInt(line(in).substring(1))];
        for (int i = 0; i < words.length; i++) {
            line(in);
            words[i] = line(in);
        }
        return words;
    }

    private static String line(BufferedReader in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\r'; next = in.read()) {
            if (next < 0) {
                throw new IOException("closed");
            }
            line.append((char) next);
        }
        in.read();
        return line.toString();
    }

    private static String answer(RedisConnection server, String[] words) {
        try {
            return encode(server.command(words));
        } catch (IllegalStateException error) {
            return error.getMessage().replace("Redis answered: ", "-") + "\r\n";
        }
    }

    private static String encode(Object reply) {
        if (reply instanceof List<?> list) {
            return list.stream().map(FirstKeyProxy::encode).collect(joining("", "*" + list.size() + "\r\n", ""));
        } else if (reply instanceof String text) {
            return "$" + text.getBytes(UTF_8).length + "\r\n" + text + "\r\n";
        }
        return reply == null ? "$-1\r\n" : ":" + reply + "\r\n";
    }
}
