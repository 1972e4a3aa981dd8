package dev.holdfast.interop;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.IOException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** Lettuce 7, which this module has, sends a password from the common pool unless it is given it ready. */
class BusyCommonPoolTest {

    @Test
    void aReconnectWithAPasswordDoesNotWaitForTheCommonPool() throws InterruptedException {
        try (RedisServer redis = RedisServer.start("--requirepass", "pw");
                ChildJvm child = ChildJvm.of(BusyProcess.class)
                        .jvmOptions("-XX:ActiveProcessorCount=4")
                        .start("redis://:pw@localhost:" + redis.port())) {
            child.awaitLine("busy");

            assertThat(redis.integer("CLIENT", "KILL", "TYPE", "normal")).isPositive();
            child.send("go on");

            assertThat(child.awaitLine("valid ")).isEqualTo("valid true");
        }
    }

    static final class BusyProcess {

        private BusyProcess() {}

        public static void main(String[] args) throws IOException {
            try (Holdfast client = Holdfast.connect(args[0]);
                    Lease lease = resultOf(client.getMutex("x").acquireAsync())) {
                Semaphore started = new Semaphore(0);
                int workers = ForkJoinPool.getCommonPoolParallelism();
                for (int i = 0; i < workers; i++) {
                    ForkJoinPool.commonPool().execute(() -> {
                        started.release();
                        new Semaphore(0).acquireUninterruptibly();
                    });
                }
                started.acquireUninterruptibly(workers);
                System.out.println("busy");
                var unused = System.in.read();

                eventually(
                        () -> assertThatCode(() -> lease.extend(ofSeconds(60))).doesNotThrowAnyException());
                System.out.println("valid " + lease.isValid());
            }
        }
    }
}
