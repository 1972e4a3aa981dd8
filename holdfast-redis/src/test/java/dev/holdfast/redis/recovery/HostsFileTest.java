package dev.holdfast.redis.recovery;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.redis.process.LockProcess;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A name moves in the JVM's own resolver, as in a hosted upgrade. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "It needs a second loopback address")
class HostsFileTest {

    @Test
    void theHolderOnTheOldMasterIsTold(@TempDir Path directory) throws IOException, InterruptedException {
        Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.0.1 redis.test\n");
        try (RedisServer old = RedisServer.start();
                RedisServer unused = RedisServer.start("--bind", "127.0.0.2", "--port", "" + old.port());
                ChildJvm holder = ChildJvm.of(LockProcess.class)
                        .jvmOptions("-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.ttl=1")
                        .start("redis://redis.test:" + old.port(), "PT10M", "x")) {
            LockProcess.awaitToken(holder);

            Files.writeString(hosts, "127.0.0.2 redis.test\n");

            assertThat(holder.awaitLine("lost ", WAIT_LIMIT)).isEqualTo("lost GONE_FROM_STORE");
            eventually(() -> assertThat(old.info("connected_clients")).isEqualTo("1"));
        }
    }
}
