package dev.holdfast.torture.check;

import static dev.holdfast.torture.history.TargetLock.FAIR;
import static dev.holdfast.torture.history.TargetLock.JOB;
import static dev.holdfast.torture.history.TargetLock.LOCK;
import static dev.holdfast.torture.history.TargetLock.READ_WRITE;
import static dev.holdfast.torture.history.TargetLock.SEMAPHORE;
import static dev.holdfast.torture.history.TimeSpan.MILLI;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.HistoryReader;
import dev.holdfast.torture.history.TargetLock;
import dev.holdfast.torture.report.Timeline;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each check, and the edge of each excuse, on small histories. Times are in milliseconds, and a lease is 3,000. */
class VerdictTest {
    private static final int SERVERS = -1;

    private final Map<Integer, StringBuilder> journals = new TreeMap<>();
    private int calls;

    @Test
    void leasesInTurnBreakNothing() {
        hold(0, LOCK, 1, 10, 0, 100);
        hold(1, LOCK, 1, 11, 101, 200);
        assertThat(findings()).isEmpty();
    }

    @Test
    void anOutageDoesNotExcuseAnOverlap() {
        fault(0, 500, "OUTAGE", 0, "");
        hold(0, LOCK, 1, 10, 0, 100);
        hold(1, LOCK, 1, 11, 99, 200);
        assertThat(findings()).containsExactly("EXCLUSION");
    }

    @Test
    void aKilledHolderCountsUntilItsDeadline() {
        grant(0, ask(0, LOCK, 0), LOCK, 1, 10, 0);
        hold(1, LOCK, 1, 11, 2899, 2900);
        hold(1, LOCK, 1, 12, 2901, 2902);
        assertThat(findings()).containsExactly("EXCLUSION");
    }

    @Test
    void sharesAreWeighed() {
        hold(0, SEMAPHORE, 2, 10, 0, 100);
        hold(1, SEMAPHORE, 1, 11, 10, 100);
        hold(0, READ_WRITE, 1, 12, 0, 100);
        hold(1, READ_WRITE, 1, 13, 10, 100);
        assertThat(findings()).isEmpty();
        hold(2, SEMAPHORE, 1, 14, 20, 100);
        hold(2, READ_WRITE, READ_WRITE.capacity(), 15, 20, 100);
        assertThat(findings()).containsExactly("EXCLUSION", "EXCLUSION");
    }

    @Test
    void lostDataExcusesOnlyGrantsFromBeforeItOnItsNames() {
        fault(50, 51, "OUTAGE", SERVERS, "LOCK");
        hold(0, LOCK, 1, 10, 0, 100);
        hold(1, LOCK, 1, 11, 60, 70);
        assertThat(findings()).containsExactly("EXCLUSION, lost data: fault");
        hold(0, FAIR, 1, 10, 0, 100);
        hold(1, FAIR, 1, 11, 61, 70);
        hold(0, LOCK, 1, 12, 200, 300);
        hold(1, LOCK, 1, 13, 210, 300);
        assertThat(findings()).containsExactly("EXCLUSION, lost data: fault", "EXCLUSION", "EXCLUSION");
    }

    @Test
    void lostDataDoesNotExcuseAGrantThatIsRenewedAfterIt() {
        fault(50, 51, "OUTAGE", SERVERS, "LOCK");
        add(0, 1000, Event.VALID, hold(0, LOCK, 1, 10, 0, 2000), 3900 * MILLI);
        hold(1, LOCK, 1, 11, 1500, 1510);
        assertThat(findings()).containsExactly("EXCLUSION");
    }

    @Test
    void tokensMustRiseAcrossLostData() {
        hold(0, LOCK, 1, 10, 0, 10);
        fault(50, 51, "OUTAGE", SERVERS, "LOCK");
        hold(1, LOCK, 1, 9, 200, 210);
        hold(0, LOCK, 1, 10, 300, 310);
        assertThat(findings()).containsExactly("TOKENS", "TOKENS");
    }

    @Test
    void nothingExcusesALostUpdate() {
        fault(0, 500, "OUTAGE", SERVERS, "LOCK");
        add(0, 5, Event.WROTE, hold(0, LOCK, 1, 10, 0, 10), LOCK, 7);
        add(1, 25, Event.WROTE, hold(1, LOCK, 1, 11, 20, 30), LOCK, 7);
        assertThat(findings()).containsExactly("COUNTER");
    }

    @Test
    void onlyTheHoldersOwnStallExcusesALateTelling() {
        fault(0, 4000, "OUTAGE", 0, "");
        lose(0, 3500, "DEADLINE_PASSED");
        hold(1, LOCK, 1, 11, 3000, 3010);
        add(1, 3500, Event.STALLED, 2900 * MILLI);
        assertThat(findings()).containsExactly("RENEWAL, outage", "LOSS_TOLD");
        add(0, 3500, Event.STALLED, 2900 * MILLI);
        assertThat(findings()).containsExactly("RENEWAL, outage", "LOSS_TOLD, stalled process");
    }

    @Test
    void aStallExcusesATellingAfterTheWorkerGaveUpButNotOneThatNeverComes() {
        fault(0, 30_000, "OUTAGE", 0, "");
        int call = ask(0, LOCK, 0);
        grant(0, call, LOCK, 1, 10, 0);
        add(0, 3500, Event.INVALID, call, 0);
        add(0, 23_500, Event.UNTOLD, call);
        add(0, 30_000, Event.STALLED, 2900 * MILLI);
        assertThat(findings()).containsExactly("RENEWAL, outage", "LOSS_TOLD");
        add(0, 30_001, Event.TOLD, call, "DEADLINE_PASSED");
        assertThat(findings()).containsExactly("RENEWAL, outage", "LOSS_TOLD, stalled process");
    }

    @Test
    void aShortStallDoesNotExcuseATellingAfterTheWorkerGaveUp() {
        fault(0, 30_000, "OUTAGE", 0, "");
        int call = ask(0, LOCK, 0);
        grant(0, call, LOCK, 1, 10, 0);
        add(0, 3500, Event.INVALID, call, 0);
        add(0, 10_000, Event.STALLED, 2900 * MILLI);
        add(0, 23_500, Event.UNTOLD, call);
        add(0, 23_501, Event.TOLD, call, "DEADLINE_PASSED");
        assertThat(findings()).containsExactly("RENEWAL, outage", "LOSS_TOLD");
    }

    @Test
    void aLeaseMayNotRunOutUnderAHarmlessFaultOrAnothersOutage() {
        fault(0, 4000, "NONE", 0, "");
        fault(0, 4000, "OUTAGE", 1, "");
        lose(0, 2901, "DEADLINE_PASSED");
        assertThat(findings()).containsExactly("RENEWAL");
    }

    @Test
    void aGrantMayNotVanishNorBeToldTwice() {
        add(0, 1001, Event.TOLD, lose(0, 1000, "GONE_FROM_STORE"), "GONE_FROM_STORE");
        assertThat(findings()).containsExactlyInAnyOrder("GRANT_KEPT", "LOSS_TOLD");
    }

    @Test
    void aLongWaitForAFreeNameIsAnOrphanAndALateReturnIsDishonest() {
        add(0, 9100, Event.REFUSED, ask(0, LOCK, 0), "busy");
        assertThat(findings()).containsExactly("NO_ORPHANS", "HONEST_WAITS");
        fault(0, 4000, "OUTAGE", 1, "");
        assertThat(findings()).containsExactly("NO_ORPHANS, outage", "HONEST_WAITS");
    }

    @Test
    void aLaterArrivalMayNotPassOnTheFairLock() {
        int first = ask(0, FAIR, 0);
        hold(1, FAIR, 1, 10, 600, 700);
        grant(0, first, FAIR, 1, 11, 701);
        assertThat(findings()).containsExactly("FAIR_ORDER");
    }

    @Test
    void aTickMayNotRunTwice() {
        add(0, 1, Event.RAN, hold(0, JOB, 1, 10, 0, 10), 500);
        add(1, 21, Event.RAN, hold(1, JOB, 1, 11, 20, 30), 500);
        assertThat(findings()).containsExactly("JOB_ONCE");
    }

    @Test
    void whatTheConductorSawCountsAndStaysTextOnThePage() throws IOException {
        add(SERVERS, 1, Event.RECOVERED, 0, "");
        add(SERVERS, 2, Event.RECOVERED, 0, "LOCK");
        add(SERVERS, 3, Event.RESIDUE, "key </script><b>");
        add(0, 4, Event.MISBEHAVED, "threw");
        assertThat(findings()).containsExactly("PROGRESS", "NO_RESIDUE", "API");
        assertThat(Timeline.of("title", "summary", verdict())).doesNotContain("<b>");
    }

    @Test
    void partitionsMayBeUnevenForTenSecondsAfterAJoin() {
        ownAllPartitionsBesideANewcomer(11_900);
        assertThat(findings()).isEmpty();
        add(0, 12_200, Event.MEMBER, 0, "worker-0");
        add(1, 12_200, Event.MEMBER, 2000 * MILLI, "worker-1");
        assertThat(findings()).containsExactly("BALANCE");
    }

    @Test
    void anOutageRestartsTheTimeForBalance() {
        ownAllPartitionsBesideANewcomer(20_000);
        fault(6000, 7000, "OUTAGE", 1, "");
        assertThat(findings()).isEmpty();
    }

    @Test
    void aPartitionWithNoOwnerIsOutOfBalance() {
        hold(0, TargetLock.PARTITION_0, 1, 10, 0, 11_000);
        add(0, 11_000, Event.MEMBER, 0, "worker-0");
        assertThat(findings()).containsExactly("BALANCE");
    }

    @Test
    void aPartitionEndsWithItsMemberOnlyInAnOutage() {
        int call = ask(0, TargetLock.PARTITION_0, 0);
        grant(0, call, TargetLock.PARTITION_0, 1, 10, 0);
        add(0, 1000, Event.TOLD, call, "DEADLINE_PASSED");
        assertThat(findings()).containsExactly("RENEWAL");
        fault(0, 500, "OUTAGE", 0, "");
        assertThat(findings()).containsExactly("RENEWAL, outage");
    }

    private void ownAllPartitionsBesideANewcomer(long until) {
        Stream.of(TargetLock.values())
                .filter(TargetLock::isPartition)
                .forEach(partition -> hold(0, partition, 1, 10, 0, until));
        add(0, until, Event.MEMBER, 0, "worker-0");
        add(1, until, Event.MEMBER, 2000 * MILLI, "worker-1");
    }

    private int hold(int client, TargetLock target, int weight, long token, long from, long until) {
        int call = ask(client, target, from);
        grant(client, call, target, weight, token, from);
        add(client, until, Event.RELEASING, call);
        return call;
    }

    private int lose(int client, long told, String reason) {
        int call = ask(client, LOCK, 0);
        grant(client, call, LOCK, 1, 10, 0);
        add(client, told, Event.TOLD, call, reason);
        return call;
    }

    private int ask(int client, TargetLock target, long time) {
        add(client, time, Event.ASKED, ++calls, "worker-" + client, 8000 * MILLI, target);
        return calls;
    }

    private void grant(int client, int call, TargetLock target, int weight, long token, long time) {
        add(client, time, Event.GRANTED, call, target, weight, token, call + ":" + token, time * MILLI);
        add(client, time, Event.VALID, call, (time + 2900) * MILLI);
    }

    private void fault(long start, long end, String impact, int client, String forgotten) {
        add(SERVERS, end, Event.FAULT, start * MILLI, "fault", impact, client, forgotten);
    }

    private void add(int client, long time, Event event, Object... fields) {
        journals.computeIfAbsent(client, key -> new StringBuilder())
                .append(time * MILLI + "\t" + event + "\t")
                .append(Stream.of(fields).map(String::valueOf).collect(joining("\t", "", "\n")));
    }

    private Verdict verdict() {
        HistoryReader reader = new HistoryReader();
        journals.forEach((client, journal) -> reader.add(client, journal.toString()));
        return Verdict.of(reader.history(), Duration.ofSeconds(3));
    }

    private List<String> findings() {
        return verdict().findings().stream()
                .map(finding -> finding.promise()
                        + finding.excuse().map(excuse -> ", " + excuse).orElse(""))
                .toList();
    }
}
