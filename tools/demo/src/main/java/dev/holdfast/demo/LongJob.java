package dev.holdfast.demo;

import dev.holdfast.demo.app.ReportJob;

/** Renewal: the lease is no limit on how long the work may take. */
final class LongJob implements Scene {

    @Override
    public String title() {
        return "A job runs longer than its lease, and keeps the lock";
    }

    @Override
    public void play(SceneContext context) throws InterruptedException {
        DemoProcess first = context.launch("job-a", ReportJob.class, "annual-report", "5");
        DemoProcess second = context.launch("job-b", ReportJob.class, "annual-report", "5");
        context.awaitReady();

        first.cue();
        first.awaitGrant();
        first.awaitLine("finds");
        context.narrate("job-b asks for the same lock");
        second.cue();
        first.awaitSuccess();
        second.awaitSuccess();

        context.check(first.countLines("writes page") == 5, "job-a kept its lease through 5 s of work");
        context.check(second.countLines("finds 5 of 5") == 1, "job-b got the lock only when the work was done");
    }
}
