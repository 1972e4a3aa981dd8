package dev.holdfast.demo;

import dev.holdfast.demo.app.ProgramSupport;
import dev.holdfast.demo.app.ReportJob;
import java.time.Duration;

/** Expiry: renewal ends with the process, so a crash blocks the others for one lease at most. */
final class KilledHolder implements Scene {
    // The extra second is for a busy machine to wake the waiter and pass on its line.
    private static final Duration TAKEOVER_LIMIT = ProgramSupport.LEASE_TIME.plusSeconds(1);

    @Override
    public String title() {
        return "A holder is killed, and another takes over";
    }

    @Override
    public void play(SceneContext context) throws InterruptedException {
        DemoProcess victim = context.launch("job-a", ReportJob.class, "monthly-report", "3");
        DemoProcess heir = context.launch("job-b", ReportJob.class, "monthly-report", "3");
        context.awaitReady();

        victim.cue();
        long victimToken = victim.awaitGrant();
        victim.awaitLine("finds");
        context.narrate("job-b asks for the same lock");
        heir.cue();
        victim.awaitLine("writes page 1");

        victim.jvm().kill();
        long killedAt = System.nanoTime();
        context.narrate("kill -9 job-a: it releases nothing, and renews no more");
        long heirToken = heir.awaitGrant();
        Duration takeover = Duration.ofNanos(System.nanoTime() - killedAt);
        heir.awaitSuccess();

        context.check(
                takeover.compareTo(TAKEOVER_LIMIT) <= 0,
                "job-b took over as the lease lapsed, " + takeover.toMillis() + " ms after the kill");
        context.check(heirToken > victimToken, "job-b's token is higher");
        context.check(context.database().read("monthly-report") == 3, "the report is complete");
    }
}
