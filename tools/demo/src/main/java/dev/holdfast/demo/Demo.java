package dev.holdfast.demo;

import dev.holdfast.demo.app.ProgramSupport;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.PrintStream;
import java.util.List;

/** Plays every scene on a throw-away Redis, and exits with 1 if an outcome is not the promised one. */
public final class Demo {
    static final List<Scene> SCENES =
            List.of(new TicketSale(), new LongJob(), new KilledHolder(), new FrozenHolder(), new FencedHolder());

    private Demo() {}

    public static void main(String[] args) throws InterruptedException {
        System.exit(play(SCENES, System.out) ? 0 : 1);
    }

    /** Tells whether every scene ended as promised. One that fails does not stop the rest. */
    static boolean play(List<Scene> scenes, PrintStream out) throws InterruptedException {
        int failed = 0;
        try (RedisServer redis = RedisServer.start()) {
            out.printf("%nHoldfast on a throw-away Redis at %s. Each name below is a JVM of its own.%n", redis.uri());
            out.printf(
                    "Leases last %d s here, to keep it short; the default is 30 s.%n",
                    ProgramSupport.LEASE_TIME.toSeconds());
            for (int i = 0; i < scenes.size(); i++) {
                Scene scene = scenes.get(i);
                out.printf("%n%d. %s%n%n", i + 1, scene.title());
                Timeline timeline = new Timeline(out);
                try (SceneContext context = new SceneContext(redis, timeline)) {
                    scene.play(context);
                } catch (AssertionError | RuntimeException e) {
                    timeline.verdict(
                            "FAILED", e instanceof AssertionError ? String.valueOf(e.getMessage()) : e.toString());
                    failed++;
                }
            }
        }
        if (failed > 0) {
            out.printf("%n%d of %d scenes FAILED.%n", failed, scenes.size());
            return false;
        }
        out.printf("%nEvery scene ended as promised, and the Redis is gone again.%n");
        out.println("The programs are in tools/demo/src/main/java/dev/holdfast/demo/app. Start with Seller.java.");
        return true;
    }
}
