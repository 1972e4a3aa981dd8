package dev.holdfast.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Instances are replaced one by one, while every one of them contends for every kind of lock. */
final class LoadChecks {
    /** The workers that each instance runs on each name. */
    private static final Map<String, List<String>> WORKERS = Map.of(
            "exclusive", List.of("lock1", "lock2", "mutex1", "fair1"),
            "shared", List.of("read1", "read2", "write1"),
            "pool", List.of("permit1", "permit2"));

    private static final int HOLDS_IN_A_STAGE = 25;
    /** A waiter on Redis that misses its wake-up asks again after 750 ms, which would hide the fault. */
    private static final Duration WOKEN_WITHIN = Duration.ofMillis(150);

    private final Fleet fleet;
    private final Map<Instance, List<Instance.Answer>> working = new LinkedHashMap<>();

    LoadChecks(Fleet fleet) {
        this.fleet = fleet;
    }

    String upgradeAndRollBack() throws InterruptedException {
        Instance first = join(fleet.startOld());
        Instance second = join(fleet.startOld());
        awaitEveryWorker();
        Instance third = join(fleet.startNew());
        awaitEveryWorker();
        leave(first);
        join(fleet.startNew());
        awaitEveryWorker();
        leave(second);
        awaitEveryWorker();
        leave(third);
        join(fleet.startOld());
        awaitEveryWorker();
        leaveAll();

        int handOffs = 0;
        for (String name : WORKERS.keySet()) {
            fleet.journal.checkExclusion(name);
            fleet.journal.checkTokens(name);
            for (String version : List.of("old", "new")) {
                List<Long> gaps = fleet.journal.handOffsTo(version, name);
                assertThat(gaps).as("hand-offs of %s to %s", name, version).isNotEmpty();
                assertThat(Duration.ofNanos(gaps.get(gaps.size() / 2)))
                        .as("the median hand-off of %s to %s", name, version)
                        .isLessThan(WOKEN_WITHIN);
                handOffs += gaps.size();
            }
        }
        return fleet.journal.size() + " holds, of which " + handOffs + " followed the other version's";
    }

    /** The control, for a fleet whose two versions do not share their locks. */
    String overlapsAreFound() throws InterruptedException {
        join(fleet.startOld());
        join(fleet.startNew());
        awaitEveryWorker();
        leaveAll();

        for (String name : WORKERS.keySet()) {
            assertThatThrownBy(() -> fleet.journal.checkExclusion(name), "No overlap was found on %s", name)
                    .hasMessageContaining("overlap");
        }
        return "";
    }

    private Instance join(Instance instance) {
        List<Instance.Answer> ends = new ArrayList<>();
        WORKERS.forEach(
                (name, workers) -> workers.forEach(worker -> ends.add(instance.send("work " + name + " " + worker))));
        working.put(instance, ends);
        return instance;
    }

    /** Nobody rests meanwhile, so a worker that others can starve never gets there. */
    private void awaitEveryWorker() {
        long start = System.nanoTime();
        await().atMost(Instance.WAIT_LIMIT).untilAsserted(() -> {
            Map<String, Long> counts = fleet.journal.countsSince(start);
            for (Instance instance : working.keySet()) {
                WORKERS.values().stream()
                        .flatMap(List::stream)
                        .map(worker -> instance.name + "/" + worker)
                        .forEach(worker -> assertThat(counts.getOrDefault(worker, 0L))
                                .as("the holds of %s, among %s", worker, counts)
                                .isGreaterThanOrEqualTo(HOLDS_IN_A_STAGE));
            }
        });
    }

    private void leave(Instance instance) throws InterruptedException {
        instance.ask("stop -");
        for (Instance.Answer end : working.remove(instance)) {
            assertThat(end.get()).as("a worker of %s", instance.name).isEqualTo("done");
        }
        instance.expect("close -", "done");
        instance.close();
    }

    private void leaveAll() throws InterruptedException {
        for (Instance instance : List.copyOf(working.keySet())) {
            leave(instance);
        }
    }
}
