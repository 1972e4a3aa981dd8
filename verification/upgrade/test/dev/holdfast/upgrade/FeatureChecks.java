package dev.holdfast.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;

/** What a new instance does with features that the release lacks, as an old instance sees it. */
final class FeatureChecks {
    private static final Duration KEPT = Client.LEASE_TIME.plusSeconds(2);

    private final Fleet fleet;
    private final Instance old;
    private final Instance upgraded;

    FeatureChecks(Fleet fleet, Instance old, Instance upgraded) {
        this.fleet = fleet;
        this.old = old;
        this.upgraded = upgraded;
    }

    /** One old caller is in the queue beforehand, where a release would hand it the name, and one comes afterwards. */
    String closeAfter() throws InterruptedException {
        Instance keeper = fleet.startNew();
        long before = keeper.send("acquire kept").token();
        Instance.Answer waiting = old.queueBehind(keeper, "kept");
        keeper.send("acquire kept-alone").token();

        long start = System.nanoTime();
        keeper.expect("close-after kept " + KEPT, "done");
        keeper.expect("close-after kept-alone PT1H", "done");
        keeper.expect("close -", "done");
        keeper.close();

        // On ZooKeeper only a new client removes a kept name whose time is up, as it looks at that name.
        await().atMost(Instance.WAIT_LIMIT)
                .until(() -> upgraded.ask("holder kept").equals(old.name));
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(KEPT);
        assertThat(waiting.token()).isGreaterThan(before);
        old.expect("release kept", "done");
        old.expect("try kept-alone", "busy");

        // That is how an operator frees it after a roll-back, when no new client is left.
        old.expect("revoke kept-alone rolled-back", "true");
        old.send("acquire kept-alone").token();
        old.expect("release kept-alone", "done");
        return "";
    }

    String jobRecords() throws InterruptedException {
        long tick = Instant.now().getEpochSecond();
        assertThat(upgraded.ask("failing-job report " + tick)).contains("The task has failed");
        upgraded.expect("job-status report", "FAILED");

        upgraded.expect("reopen report", "true");
        old.expect("job report " + tick, "RAN");
        upgraded.expect("job report " + tick, "ALREADY_DONE");
        upgraded.expect("job-status report", "ENDED");

        // What the new instance has noted about its own run must not be taken for the old one's.
        upgraded.expect("job report " + ++tick, "RAN");
        old.expect("job report " + ++tick, "RAN");
        upgraded.expect("job-status report", "ENDED");

        upgraded.expect("forget report", "true");
        old.expect("job report " + (tick - 100), "RAN");
        return "";
    }

    /** This shows that the option was in effect, and that its records are not taken for locks. */
    String history() throws InterruptedException {
        upgraded.send("acquire audited").token();
        upgraded.expect("release audited", "done");

        await().atMost(Instance.WAIT_LIMIT)
                .until(() -> upgraded.ask("history audited").equals("1"));
        await().atMost(Instance.WAIT_LIMIT).untilAsserted(() -> old.expect("list *", "[]"));
        return "";
    }
}
