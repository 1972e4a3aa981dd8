package dev.holdfast.demo.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.Holdfast;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;

/** What the demo's programs share: how they connect, and how they wait for their turn in a scene. */
public final class ProgramSupport {
    /** Short, so that the demo is. The default is 30 seconds. */
    public static final Duration LEASE_TIME = Duration.ofSeconds(2);

    private static final BufferedReader CUES = new BufferedReader(new InputStreamReader(System.in, UTF_8));

    private ProgramSupport() {}

    /** An application needs one client, for all its locks and threads. */
    static Holdfast connect() {
        return Holdfast.builder()
                .uri(System.getProperty("demo.redis"))
                .clientName(System.getProperty("demo.name"))
                .leaseTime(LEASE_TIME)
                .build();
    }

    static Database openDatabase() {
        return new Database(Integer.getInteger("demo.database"));
    }

    static void awaitStart() throws IOException {
        System.out.println("ready");
        awaitCue();
    }

    static void awaitCue() throws IOException {
        if (CUES.readLine() == null) {
            throw new EOFException("The demo has ended");
        }
    }
}
