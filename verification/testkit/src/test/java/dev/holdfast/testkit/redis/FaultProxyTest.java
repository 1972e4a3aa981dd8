package dev.holdfast.testkit.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.holdfast.testkit.net.FaultProxy;
import java.io.EOFException;
import java.net.ConnectException;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FaultProxyTest {
    private final RedisServer redis = RedisServer.start();
    private final FaultProxy proxy = FaultProxy.before(redis);
    private final RedisConnection client = new RedisConnection(proxy.port());

    @BeforeEach
    void awaitTheLink() {
        client.command("PING");
        proxy.resetCounters();
    }

    @AfterEach
    void close() {
        client.close();
        proxy.close();
        redis.close();
    }

    @Test
    void countsWholeCommandsAndConnections() {
        String large = "x".repeat(300_000);
        client.command("set", "a", large);
        assertThat(client.command("GET", "a")).isEqualTo(large);
        assertThat(proxy.requestsByCommand()).isEqualTo(Map.of("SET", 1L, "GET", 1L));
        assertThat(proxy.openConnections()).isEqualTo(1);
        client.close();
        await().until(() -> proxy.openConnections() == 0);
        await().until(() -> redis.info("connected_clients").equals("1"));
    }

    @Test
    void refusesUntilHealed() {
        proxy.refuse();
        assertThatThrownBy(client::receive).hasMessageContaining("reset");
        assertThatThrownBy(this::pingAnew).hasCauseInstanceOf(ConnectException.class);
        proxy.heal();
        pingAnew();
    }

    @Test
    void silencesOnlyOpenConnections() {
        proxy.silenceOpenConnections();
        client.send("SET", "a", "1");
        await().until(() -> proxy.requests("SET") == 1);
        pingAnew();
        assertThat(redis.keys()).isEmpty();
    }

    @Test
    void blackHoleSwallowsNewConnectionsUntilHealed() {
        proxy.blackHole();
        try (RedisConnection late = new RedisConnection(proxy.port())) {
            late.send("INCR", "a");
            await().until(() -> proxy.requests("INCR") == 1);
            assertThat(redis.keys()).isEmpty();
            proxy.heal();
            assertThat(late.receive()).isEqualTo(1L);
        }
    }

    @Test
    void deliversHeldRequestsAfterTheClientHasGone() {
        proxy.holdRequests();
        for (int i = 0; i < 100; i++) {
            client.send("INCR", "a");
        }
        client.close();
        await().until(() -> proxy.openConnections() == 0);
        assertThat(redis.keys()).isEmpty();
        proxy.releaseRequests();
        await().until(() -> "100".equals(redis.command("GET", "a")));
    }

    @Test
    void holdsBackTheReplyToARequestThatRan() {
        proxy.holdReplies();
        client.send("INCR", "a");
        CompletableFuture<Object> reply = CompletableFuture.supplyAsync(client::receive);
        await().until(() -> redis.keys().contains("a"));
        assertThat(reply).isNotDone();
        proxy.releaseReplies();
        assertThat(reply.join()).isEqualTo(1L);
    }

    @Test
    void dropsTheReplyOfTheMatchingRequestOnceItHasRun() {
        client.command("HELLO", "3");
        client.send("SUBSCRIBE", "one", "two");
        client.receive();
        client.receive();
        CompletableFuture<List<String>> fired = proxy.dropNextReply("wanted", FaultProxy.Cut.CLOSE);
        client.command("INCR", "other");
        assertThatThrownBy(() -> client.command("EVALSHA", "0".repeat(40), "1", "wanted"))
                .hasMessageContaining("NOSCRIPT");
        assertThatThrownBy(() -> client.command("INCR", "wanted")).hasCauseInstanceOf(EOFException.class);
        assertThat(fired.join()).containsExactly("INCR", "wanted");
        assertThat(redis.command("GET", "wanted")).isEqualTo("1");
        pingAnew();
    }

    @Test
    void staysRefusedAfterADroppedReply() {
        CompletableFuture<List<String>> fired = proxy.dropNextReplyAndRefuse("INCR", FaultProxy.Cut.RESET);
        assertThatThrownBy(() -> client.command("INCR", "a")).hasMessageContaining("reset");
        assertThatThrownBy(this::pingAnew).hasCauseInstanceOf(ConnectException.class);
        assertThat(fired.join()).containsExactly("INCR", "a");
        proxy.heal();
        pingAnew();
    }

    @Test
    void dropsMessagesButNotPongs() {
        proxy.dropMessages();
        client.command("SUBSCRIBE", "news");
        redis.command("PUBLISH", "news", "lost");
        assertThat(client.command("PING")).isEqualTo(List.of("pong", ""));
        assertThat(proxy.droppedMessages()).isEqualTo(1);
        proxy.heal();
        redis.command("PUBLISH", "news", "heard");
        assertThat(client.receive()).isEqualTo(List.of("message", "news", "heard"));
    }

    @Test
    void addsLatency() {
        proxy.addLatency(Duration.ofMillis(100));
        long start = System.nanoTime();
        client.command("PING");
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(100));
    }

    @Test
    void passesOnTheEndOfTheServer() {
        redis.stop();
        assertThatThrownBy(client::receive).hasCauseInstanceOf(EOFException.class);
        assertThatThrownBy(this::pingAnew).hasCauseInstanceOf(SocketException.class);
        redis.restart();
        pingAnew();
    }

    @Test
    void carriesTls() {
        try (RedisServer secure = RedisServer.startTls();
                FaultProxy before = FaultProxy.before(secure);
                RedisConnection connection =
                        new RedisConnection(secure.certificate().sslContext().getSocketFactory(), before.port())) {
            assertThat(connection.command("PING")).isEqualTo("PONG");
        }
    }

    private void pingAnew() {
        try (RedisConnection connection = new RedisConnection(proxy.port())) {
            assertThat(connection.command("PING")).isEqualTo("PONG");
        }
    }
}
