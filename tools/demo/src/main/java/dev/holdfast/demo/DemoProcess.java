package dev.holdfast.demo;

import dev.holdfast.testkit.process.ChildJvm;
import java.time.Duration;

/** A process in a scene. It starts its work on its first cue. */
record DemoProcess(String name, ChildJvm jvm) {
    private static final Duration WAIT_LIMIT = Duration.ofSeconds(20);
    private static final String GRANT = "has the lock with token ";

    void cue() {
        jvm.send("go");
    }

    String awaitLine(String prefix) throws InterruptedException {
        return jvm.awaitLine(prefix, WAIT_LIMIT);
    }

    /** Waits until the actor has the lock, and returns its token. */
    long awaitGrant() throws InterruptedException {
        return Long.parseLong(awaitLine(GRANT).substring(GRANT.length()));
    }

    void awaitSuccess() throws InterruptedException {
        int exitCode = jvm.awaitExit(WAIT_LIMIT);
        if (exitCode != 0) {
            throw new AssertionError(name + " ended with exit code " + exitCode + jvm.transcript());
        }
    }

    long countLines(String prefix) {
        return jvm.lines().stream().filter(line -> line.startsWith(prefix)).count();
    }
}
