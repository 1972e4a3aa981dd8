package dev.holdfast.bench.report;

import static dev.holdfast.bench.subject.Subject.FLOOR;
import static dev.holdfast.bench.subject.Subject.HOLDFAST;
import static dev.holdfast.bench.subject.Subject.REDISSON;
import static dev.holdfast.bench.subject.Subject.SPRING_SPIN;
import static dev.holdfast.bench.workload.Workload.HOT;
import static dev.holdfast.bench.workload.Workload.RELAY;
import static dev.holdfast.bench.workload.Workload.SOLO;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.bench.result.BenchmarkCase;
import dev.holdfast.bench.result.CycleResult;
import dev.holdfast.bench.result.HoldResult;
import dev.holdfast.bench.result.ResultWriter;
import dev.holdfast.bench.result.Results;
import dev.holdfast.bench.subject.Subject;
import dev.holdfast.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private Path file;
    private ResultWriter resultWriter;

    @BeforeEach
    void openJournal(@TempDir Path directory) {
        file = directory.resolve("raw.tsv");
        resultWriter = new ResultWriter(file);
    }

    @Test
    void judgesByTheMedianOnLoopback() throws IOException {
        rates(HOLDFAST, SOLO, 9_000, 3_200, 100);
        rates(REDISSON, SOLO, 1_900, 2_100);
        rates(FLOOR, SOLO, 4_500);
        resultWriter.sample(new BenchmarkCase(FLOOR, SOLO, true), sample(400, 1, 1));
        resultWriter.warmUp(new BenchmarkCase(FLOOR, SOLO, false), sample(400, 1, 1));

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
            resultWriter.sample(new BenchmarkCase(HOLDFAST, HOT, false), sample(30_000, 4_000, share));
        }
        resultWriter.sample(new BenchmarkCase(REDISSON, HOT, false), sample(1_000, 400_000, 1));

        assertThat(verdicts("hot")).containsExactly("30x met", "0.01x met", "0.7 MISSED");
    }

    @Test
    void theFleetIsJudgedAgainstTheBestPeerWithTheAddedRoundTrip() throws IOException {
        resultWriter.sample(new BenchmarkCase(Subject.HOLDFAST_TUNED, Workload.FLEET, true), sample(270, 1, 0.9));
        resultWriter.sample(new BenchmarkCase(REDISSON, Workload.FLEET, true), sample(200, 1, 1));
        resultWriter.sample(new BenchmarkCase(SPRING_SPIN, Workload.FLEET, true), sample(250, 1, 1));

        assertThat(verdicts("fleet")).containsExactly("1.08x MISSED", "0.9 met", "- not measured");
    }

    @Test
    void aLockIsLostByEitherAccount() throws IOException {
        resultWriter.holding(
                HOLDFAST, new HoldResult(100_000, HoldResult.SHORT_LEASE, 5, 9, 599, 0, OptionalInt.of(2)));

        assertThat(verdicts("held")).containsExactly("2 MISSED", "599 B met");
    }

    @Test
    void fewerLocksEarnNoVerdict() throws IOException {
        resultWriter.holding(HOLDFAST, new HoldResult(1_000, HoldResult.SHORT_LEASE, 1, 9, 400, 0, OptionalInt.of(0)));

        assertThat(verdicts("held")).containsOnly("- not measured");
    }

    @Test
    void namesEveryFigureThatAPeerWins() throws IOException {
        resultWriter.sample(new BenchmarkCase(HOLDFAST, RELAY, true), sample(700, 25_000, 1));
        resultWriter.sample(new BenchmarkCase(SPRING_SPIN, RELAY, true), sample(400, 1_500, 0));

        assertThat(PeerWins.in(Results.read(file)))
                .containsExactly(new PeerWins.Win("relay +1 ms", SPRING_SPIN, "p99 wait", "1.5 ms", "25 ms"));
    }

    @Test
    void showsTheSpreadAndTheWarnings() throws IOException {
        rates(HOLDFAST, SOLO, 3_456, 3_012, 12_345);
        resultWriter.warning("Not\tsteady");
        Report report = new Report(Results.read(file));

        assertThat(report.toMarkdown()).contains("| solo | Holdfast | 3,460 | 3,010 to 12,300 |", "Not steady");
        assertThat(report.toText()).contains("3,010 to 12,300", "WARNING: Not steady");
    }

    private void rates(Subject subject, Workload workload, double... rates) {
        for (double rate : rates) {
            resultWriter.sample(new BenchmarkCase(subject, workload, false), sample(rate, 1_000, 1));
        }
    }

    private static CycleResult sample(double rate, double p99Micros, double share) {
        return new CycleResult(rate, rate / 500, 100, p99Micros, 1e6, 50, share, 0, 0);
    }

    private List<String> verdicts(String workload) throws IOException {
        return new Targets(Results.read(file))
                .verdicts().stream()
                        .filter(verdict -> verdict.workload().equals(workload))
                        .map(verdict -> verdict.measured() + " " + verdict.outcome())
                        .toList();
    }
}
