package dev.holdfast.testkit.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.holdfast.testkit.net.Sockets;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.process.ScratchDirectory;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RedisServerTest {

    @Test
    void answersWithEveryKindOfValue() {
        try (RedisServer redis = RedisServer.start()) {
            assertThat(redis.command("SET", "订单:42", "a\r\nb")).isEqualTo("OK");
            assertThat(redis.command("MGET", "订单:42", "none")).isEqualTo(Arrays.asList("a\r\nb", null));
            assertThat(redis.integer("DBSIZE")).isEqualTo(1);
            assertThat(redis.keys()).containsExactly("订单:42");
            assertThat(redis.info("process_id")).isEqualTo(Long.toString(redis.pid()));
            assertThatThrownBy(() -> redis.command("INCR", "订单:42")).hasMessageContaining("not an integer");
        }
    }

    @Test
    void restartsEmptyOnTheSamePort() {
        try (RedisServer redis = RedisServer.start()) {
            redis.command("SET", "a", "1");
            redis.command("SAVE");
            redis.stop();
            assertThatThrownBy(redis::keys).hasMessageContaining("stopped");
            redis.restart();
            assertThat(redis.keys()).isEmpty();
        }
    }

    @Test
    void speaksTlsWithAnyPassword() {
        try (RedisServer redis = RedisServer.startTls("--requirepass", "--p@ss \"\\wörd", "--tls-auth-clients", "yes");
                RedisConnection plain = new RedisConnection(redis.port())) {
            assertThat(redis.command("PING")).isEqualTo("PONG");
            assertThat(redis.uri()).startsWith("rediss://");
            assertThat(redis.certificate().certificatePem()).content().startsWith("-----BEGIN CERTIFICATE");
            assertThatThrownBy(() -> plain.command("PING")).isInstanceOf(UncheckedIOException.class);
        }
    }

    @Test
    void showsWhyItDidNotStart() {
        assertThatThrownBy(() -> RedisServer.start("--no-such-setting", "1")).hasMessageContaining("no-such-setting");
    }

    @Test
    void saysWhatToDoWithoutAnExecutable() {
        try (ScratchDirectory empty = new ScratchDirectory()) {
            assertThatThrownBy(() -> RedisServer.BINARY.find(Map.of(), empty.path()))
                    .hasMessageContaining("scripts/find-redis");
            assertThatThrownBy(() -> RedisServer.BINARY.find(Map.of("HOLDFAST_REDIS_SERVER", "./typo"), empty.path()))
                    .hasMessageContaining("'./typo', which is not an executable");
        }
    }

    @Test
    void goesWithAKilledJvmEvenWhenFrozen() throws InterruptedException {
        try (ChildJvm owner = ChildJvm.start(Owner.class)) {
            int port = Integer.parseInt(owner.awaitLine("port ").substring("port ".length()));
            Path directory = Path.of(owner.awaitLine("/"));
            assertThat(directory).exists();
            owner.kill();
            await().ignoreExceptions().untilAsserted(() -> Sockets.listen(port).close());
            await().until(() -> Files.notExists(directory));
        }
    }

    static final class Owner {
        public static void main(String[] args) throws IOException {
            RedisServer redis = RedisServer.start();
            String directory = redis.strings("CONFIG", "GET", "dir").get(1);
            redis.freeze();
            System.out.println("port " + redis.port());
            System.out.println(directory);
            System.in.transferTo(OutputStream.nullOutputStream());
        }
    }
}
