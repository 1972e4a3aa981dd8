package dev.holdfast.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** What one instance does, as an instance of the other version sees it. Each check is run both ways round. */
final class PairChecks {
    private final Instance first;
    private final Instance second;
    private long tick = Instant.now().getEpochSecond();

    PairChecks(Instance first, Instance second) {
        this.first = first;
        this.second = second;
    }

    /** The lease outlasts its time in each one's hands, so a grant that was handed over must have been renewed too. */
    void renewalAndHandOff() throws InterruptedException {
        String name = nameFor("renewed");
        long before = first.send("acquire " + name).token();
        second.expect("try " + name, "busy");
        second.expect("holder " + name, first.name);
        second.expect("list " + name, "[" + name + "]");
        Instance.Answer waiting = second.queueBehind(first, name);
        first.expect("release " + name, "done");
        long during = waiting.token();
        Instance.Answer back = first.queueBehind(second, name);

        await().during(Client.LEASE_TIME.plusMillis(500))
                .atMost(Instance.WAIT_LIMIT)
                .until(() -> first.ask("holder " + name).equals(second.name));

        second.expect("release " + name, "done");
        assertThat(during).isStrictlyBetween(before, back.token());
        first.expect("release " + name, "done");
    }

    void revocation() throws InterruptedException {
        String name = nameFor("revoked");
        long before = first.send("acquire " + name).token();

        second.expect("revoke " + name + " stuck", "true");

        first.expect("await-loss " + name, "REVOKED stuck");
        assertThat(second.send("acquire " + name).token()).isGreaterThan(before);
        second.expect("release " + name, "done");
    }

    void jobs() throws InterruptedException {
        String job = nameFor("job") + " ";
        first.expect("job " + job + ++tick, "RAN");
        second.expect("job " + job + tick, "ALREADY_DONE");

        Instance.Answer run = first.send("slow-job " + job + ++tick);
        first.jvm.awaitLine("running ");
        second.expect("job " + job + tick, "RUNNING_ELSEWHERE");
        second.expect("job " + job + (tick + 1), "RUNNING_ELSEWHERE");
        first.ask("finish -");
        assertThat(run.get()).isEqualTo("RAN");
        second.expect("job " + job + tick, "ALREADY_DONE");

        assertThat(first.ask("failing-job " + job + ++tick)).contains("The task has failed");
        second.expect("job " + job + tick, "ALREADY_DONE");
        second.expect("job " + job + ++tick, "RAN");
        first.expect("job " + job + (tick - 1), "ALREADY_DONE");

        for (int race = 0; race < 50; race++) {
            String command = "job " + job + ++tick;
            List<String> outcomes = new ArrayList<>();
            for (Instance.Answer answer :
                    List.of(first.send(command), second.send(command), first.send(command), second.send(command))) {
                outcomes.add(answer.get());
            }
            assertThat(outcomes)
                    .as("race %d", race)
                    .containsOnlyOnce("RAN")
                    .isSubsetOf("RAN", "ALREADY_DONE", "RUNNING_ELSEWHERE");
        }
    }

    /** This ends the first instance. */
    void crash() throws InterruptedException {
        String name = nameFor("crashed");
        String job = nameFor("crashed-job");
        long before = first.send("acquire " + name).token();
        first.send("slow-job " + job + " " + tick);
        first.jvm.awaitLine("running ");
        Instance.Answer waiting = second.queueBehind(first, name);

        first.jvm.kill();

        assertThat(waiting.token()).isGreaterThan(before);
        second.expect("release " + name, "done");
        await().atMost(Instance.WAIT_LIMIT)
                .until(() -> second.ask("holder " + job).equals("nobody"));
        second.expect("job " + job + " " + tick, "ALREADY_DONE");
        second.expect("job " + job + " " + ++tick, "RAN");
    }

    private String nameFor(String purpose) {
        return purpose + ":" + first.name;
    }
}
