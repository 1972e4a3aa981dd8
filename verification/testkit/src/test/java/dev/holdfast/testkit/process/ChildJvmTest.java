package dev.holdfast.testkit.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ChildJvmTest {
    private static final Duration WAIT_LIMIT = Duration.ofSeconds(30);

    @Test
    void talksUnlessFrozen() throws InterruptedException {
        try (ChildJvm child =
                ChildJvm.of(Echo.class).jvmOptions("-Dgreeting=hello").start()) {
            child.awaitLine("hello");
            child.freeze();
            child.send("订单");
            assertThatThrownBy(() -> child.awaitLine("echo", Duration.ofMillis(200)))
                    .hasMessageContainingAll("did not print", "stdout| hello");
            child.thaw();
            assertThat(child.awaitLine("echo")).isEqualTo("echo 订单");
            child.kill();
            assertThat(child.awaitExit(WAIT_LIMIT)).isEqualTo(128 + 9);
        }
    }

    @Test
    void reportsACrashAtOnce() {
        try (ChildJvm child = ChildJvm.start(Echo.class)) {
            child.send("crash");
            assertThatThrownBy(() -> child.awaitLine("echo")).hasMessageContainingAll("exit code 1", "asked to crash");
        }
    }

    static final class Echo {
        public static void main(String[] args) throws IOException {
            System.out.println(System.getProperty("greeting"));
            BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                if (line.equals("crash")) {
                    throw new IllegalStateException("asked to crash");
                }
                System.out.println("echo " + line);
            }
        }
    }
}
