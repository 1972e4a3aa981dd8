package dev.holdfast.engine.support;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.util.TimerThread;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class CallbackPoolTest {

    @Test
    void aTaskGetsPastCallbacksThatAreStuck() {
        Semaphore stuck = new Semaphore(0);
        try (TimerThread timers = new TimerThread()) {
            timers.start();
            CallbackPool pool = new CallbackPool("test", timers);
            try {
                for (int round = 0; round < 3; round++) {
                    for (int i = 0; i < 15; i++) {
                        pool.execute(stuck::acquireUninterruptibly);
                    }
                    assertThat(CompletableFuture.runAsync(() -> {}, pool::execute))
                            .succeedsWithin(ofSeconds(10));
                }
            } finally {
                stuck.release(45);
                pool.shutDown();
            }
        }
    }
}
