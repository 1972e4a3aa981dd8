package dev.holdfast.bench.report;

import static dev.holdfast.bench.load.Workload.HOT;
import static dev.holdfast.bench.load.Workload.RELAY;
import static dev.holdfast.bench.load.Workload.SOLO;
import static dev.holdfast.bench.subject.Subject.FLOOR;
import static dev.holdfast.bench.subject.Subject.HOLDFAST;
import static dev.holdfast.bench.subject.Subject.REDISSON;
import static dev.holdfast.bench.subject.Subject.SPRING_SPIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.bench.load.Workload;
import dev.holdfast.bench.result.Case;
import dev.holdfast.bench.result.Holding;
import dev.holdfast.bench.result.Journal;
import dev.holdfast.bench.result.Results;
import dev.holdfast.bench.result.Sample;
import dev.holdfast.bench.subject.Subject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private Path file;
    private Journal journal;

    @BeforeEach
    void openJournal(@TempDir Path directory) {
        file = directory.resolve("raw.tsv");
        journal = new Journal(file);
    }

    @Test
    void judgesByTheMedianOnLoopback() throws IOException {
        rates(HOLDFAST, SOLO, 9_000, 3_200, 100);
        rates(REDISSON, SOLO, 1_900, 2_100);
        rates(FLOOR, SOLO, 4_500);
        journal.sample(new Case(FLOOR, SOLO, true), sample(400, 1, 1));
        journal.warmUp(new Case(FLOOR, SOLO, false), sample(400, 1, 1));

        assertThat(verdicts("solo")).containsExactly("1.6x met", "0.711x MISSED");
    }

    @Test
    void curatorIsComparedWithHoldfastOnZooKeeper() throws IOException {
        rates(HOLDFAST, SOLO, 9_000);
        rates(Subject.HOLDFAST_ZOOKEEPER, SOLO, 400);
        rates(Subject.CURATOR, SOLO, 500);

        assertThat(verdicts("solo on ZooKeeper")).containsExactly("0.8x MISSED");
    }

    @Test
    void aTieIsNotAheadAndAnAbsentPeerIsNotBeaten() throws IOException {
        rates(HOLDFAST, RELAY, 2_000);
        rates(SPRING_SPIN, RELAY, 2_000);

        assertThat(verdicts("relay"))
                .containsExactly("- not measured", "1x MISSED", "- not measured", "- not measured");
    }

    @Test
    void oneUnfairRepeatMissesTheShare() throws IOException {
        for (double share : List.of(1.0, 0.7, 1.0)) {
            journal.sample(new Case(HOLDFAST, HOT, false), sample(30_000, 4_000, share));
        }
        journal.sample(new Case(REDISSON, HOT, false), sample(1_000, 400_000, 1));

        assertThat(verdicts("hot")).containsExactly("30x met", "0.01x met", "0.7 MISSED");
    }

    @Test
    void aLockIsLostByEitherAccount() throws IOException {
        journal.holding(HOLDFAST, new Holding(100_000, Holding.SHORT_LEASE, 5, 9, 599, 0, OptionalInt.of(2)));

        assertThat(verdicts("held")).containsExactly("2 MISSED", "599 B met");
    }

    @Test
    void fewerLocksEarnNoVerdict() throws IOException {
        journal.holding(HOLDFAST, new Holding(1_000, Holding.SHORT_LEASE, 1, 9, 400, 0, OptionalInt.of(0)));

        assertThat(verdicts("held")).containsOnly("- not measured");
    }

    @Test
    void namesEveryFigureThatAPeerWins() throws IOException {
        journal.sample(new Case(HOLDFAST, RELAY, true), sample(700, 25_000, 1));
        journal.sample(new Case(SPRING_SPIN, RELAY, true), sample(400, 1_500, 0));

        assertThat(PeerWins.in(Results.read(file)))
                .containsExactly(new PeerWins.Win("relay +1 ms", SPRING_SPIN, "p99 wait", "1.5 ms", "25 ms"));
    }

    @Test
    void showsTheSpreadAndTheWarnings() throws IOException {
        rates(HOLDFAST, SOLO, 3_456, 3_012, 12_345);
        journal.warning("Not\tsteady");
        Report report = new Report(Results.read(file));

        assertThat(report.toMarkdown()).contains("| solo | Holdfast | 3,460 | 3,010 to 12,300 |", "Not steady");
        assertThat(report.toText()).contains("3,010 to 12,300", "WARNING: Not steady");
    }

    private void rates(Subject subject, Workload workload, double... rates) {
        for (double rate : rates) {
            journal.sample(new Case(subject, workload, false), sample(rate, 1_000, 1));
        }
    }

    private static Sample sample(double rate, double p99Micros, double share) {
        return new Sample(rate, 100, p99Micros, 1e6, 50, share, 0, 0);
    }

    private List<String> verdicts(String workload) throws IOException {
        return new Targets(Results.read(file))
                .verdicts().stream()
                        .filter(verdict -> verdict.workload().equals(workload))
                        .map(verdict -> verdict.measured() + " " + verdict.outcome())
                        .toList();
    }
}
