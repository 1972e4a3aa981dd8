package dev.holdfast.demo;

import dev.holdfast.demo.app.Database;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.redis.RedisServer;
import java.util.ArrayList;
import java.util.List;

/** The processes, the database and the timeline of one scene. Closing it ends the processes. */
final class SceneContext implements AutoCloseable {
    private static final String READY = "ready";

    private final RedisServer redis;
    private final Timeline timeline;
    private final Database database;
    private final List<DemoProcess> processes = new ArrayList<>();

    SceneContext(RedisServer redis, Timeline timeline) {
        this.redis = redis;
        this.timeline = timeline;
        database = new Database(redis.port());
    }

    Database database() {
        return database;
    }

    /** Starts a program, and puts what it prints on the timeline. */
    DemoProcess launch(String name, Class<?> program, String... arguments) {
        ChildJvm jvm = ChildJvm.of(program)
                .jvmOptions("-Ddemo.name=" + name, "-Ddemo.redis=" + redis.uri(), "-Ddemo.database=" + redis.port())
                .onLine(line -> {
                    if (!line.equals(READY)) {
                        timeline.event(name, line);
                    }
                })
                .start(arguments);
        DemoProcess process = new DemoProcess(name, jvm);
        processes.add(process);
        return process;
    }

    /** Waits until every actor has connected, so that start-up times play no part in the scene. */
    void awaitReady() throws InterruptedException {
        for (DemoProcess process : processes) {
            process.jvm().awaitLine(READY);
        }
    }

    void narrate(String what) {
        timeline.event("***", what);
    }

    void check(boolean holds, String claim) {
        if (!holds) {
            throw new AssertionError("It should be true, and is not: " + claim);
        }
        timeline.verdict("ok", claim);
    }

    @Override
    public void close() {
        processes.forEach(process -> process.jvm().close());
        database.close();
    }
}
