package dev.holdfast.redis.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;

import dev.holdfast.Holdfast;
import dev.holdfast.LockOptions;
import dev.holdfast.Once;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/**
 * A process that obeys "race" (25 calls at once), "hang" (a call whose task never ends) and "cool" (a cool-down of an
 * hour). Arguments: URI, name.
 */
public final class OnceProcess {
    private OnceProcess() {}

    public static void main(String[] args) throws Exception {
        Holdfast client = Holdfast.connect(args[0]);
        Once once = client.getOnce(args[1]);
        System.out.println("ready");
        switch (new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine()) {
            case "race" -> race(once);
            case "hang" ->
                client.getOnce(args[1], LockOptions.defaults().withLeaseTime(ofSeconds(2)))
                        .run(lease -> {
                            System.out.println("running");
                            new CountDownLatch(1).await();
                        });
            default -> {
                client.getMutex(args[1]).acquire().closeAfter(ofHours(1));
                Runtime.getRuntime().halt(0);
            }
        }
    }

    private static void race(Once once) {
        for (int i = 0; i < 25; i++) {
            Duration wait = ofSeconds(i % 2 * 30L);
            new Thread(() -> {
                        try {
                            System.out.println(once.run(wait, lease -> System.out.println("charged")));
                        } catch (InterruptedException e) {
                            throw new AssertionError(e);
                        }
                    })
                    .start();
        }
    }
}
