package dev.holdfast.bench;

import dev.holdfast.bench.result.HoldResult;
import dev.holdfast.bench.subject.Subject;
import dev.holdfast.bench.workload.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The command line. */
final class Options {
    static final Duration FULL_WARM_UP = Duration.ofSeconds(60);

    static final String USAGE = """
            Usage: ./dev bench [options]

            Measures Holdfast beside other locks, on servers of its own. A full run takes about an hour.

              --quick            a few minutes, and flatters Holdfast: the same as --warmup 5s --window 1s
                                 --repeats 2 --no-delay --workloads solo,spread,hot,relay
              --subjects A,B     holdfast, holdfast-fair, redisson, redisson-fair, redisson-fenced, spring-spin,
                                 spring-pubsub, floor, holdfast-shared, redisson-shared; with handoff=direct
                                 and release=background: holdfast-tuned, holdfast-fair-tuned; and for solo and
                                 hot on a ZooKeeper of its own: holdfast-zookeeper, curator; on a PostgreSQL of
                                 its own: holdfast-postgresql, spring-jdbc, shedlock, fenced, for-update;
                                 and only if named, with history=24h: holdfast-history, holdfast-postgresql-history
              --workloads A,B    sale, fleet, request, solo, spread, hot, relay, read-write, semaphore, queues,
                                 held, scale (or half of it: scale-locks, scale-handoff)
              --warmup TIME      for each JVM, such as 10s or 500ms (60s)
              --window TIME      of one measurement (3s); two thirds of it with the added round trip
              --repeats N        windows of each case (3)
              --no-delay         leave out the runs with 1 ms of added round trip
              --delay-all        add the round trip to every case, not only to the main ones
              --locks N          for held, and for scale, which also takes ten times as many (100000)
              --jvm OPTION       for the subjects' JVMs; may be repeated; {subject} stands for the subject's name
              --out DIRECTORY    for the results (tools/bench/target/bench)
              --report FILE      measure nothing: make the tables and the chart from a saved raw-*.tsv
              --help
            """;

    private static final Pattern TIME = Pattern.compile("(\\d{1,6}(?:\\.\\d+)?)(ms|s|m)?");
    private static final List<String> COMPARED =
            Workload.COMPARED.stream().map(Workload::id).toList();
    private static final List<String> WORKLOADS = Stream.concat(
                    COMPARED.stream(),
                    Stream.of(
                            "sale",
                            "fleet",
                            "request",
                            "read-write",
                            "semaphore",
                            "queues",
                            "held",
                            "scale",
                            "scale-locks",
                            "scale-handoff"))
            .toList();

    enum Delay {
        NONE,
        MAIN_CASES,
        ALL
    }

    Set<Subject> subjects = usualSubjects();
    Duration warmUp = FULL_WARM_UP;
    Duration window = Duration.ofSeconds(3);
    int repeats = 3;
    Delay delay = Delay.MAIN_CASES;
    int locks = HoldResult.LOCKS;
    final List<String> jvmOptions = new ArrayList<>();
    Path out = Path.of("tools", "bench", "target", "bench");
    Optional<Path> report = Optional.empty();
    boolean help;
    private List<String> workloads = WORKLOADS;

    private Options() {}

    static Options parse(String... arguments) {
        Options options = new Options();
        Deque<String> rest = new ArrayDeque<>(List.of(arguments));
        // First, so that any other flag overrides it wherever it stands.
        if (rest.removeIf("--quick"::equals)) {
            options.warmUp = Duration.ofSeconds(5);
            options.window = Duration.ofSeconds(1);
            options.repeats = 2;
            options.delay = Delay.NONE;
            options.workloads = COMPARED;
        }
        while (!rest.isEmpty()) {
            String[] flag = rest.removeFirst().split("=", 2);
            if (flag.length == 2) {
                rest.addFirst(flag[1]);
            }
            options.set(flag[0], rest);
        }
        return options;
    }

    /** Tells whether a workload, or the one that it is a part of, was asked for. */
    boolean wants(String workload) {
        return workloads.stream().anyMatch(chosen -> workload.equals(chosen) || workload.startsWith(chosen + "-"));
    }

    private void set(String flag, Deque<String> rest) {
        switch (flag) {
            case "--subjects" -> subjects = subjects(value(flag, rest));
            case "--workloads" -> workloads = choose("workload", value(flag, rest), WORKLOADS);
            case "--warmup" -> warmUp = time(flag, value(flag, rest), 0);
            case "--window" -> window = time(flag, value(flag, rest), 10);
            case "--repeats" -> repeats = count(flag, value(flag, rest), 1_000);
            case "--no-delay" -> delay = Delay.NONE;
            case "--delay-all" -> delay = Delay.ALL;
            case "--locks" -> locks = count(flag, value(flag, rest), 10_000_000);
            case "--jvm" -> jvmOptions.add(jvmOption(value(flag, rest)));
            case "--out" -> out = Path.of(value(flag, rest));
            case "--report" -> report = Optional.of(Path.of(value(flag, rest)));
            case "--help", "-h" -> help = true;
            default -> throw new UsageException("unknown option '" + flag + "'; --help lists them");
        }
    }

    private static String value(String flag, Deque<String> rest) {
        if (rest.isEmpty()) {
            throw new UsageException(flag + " needs a value");
        }
        return rest.removeFirst();
    }

    private static Set<Subject> usualSubjects() {
        Set<Subject> usual = EnumSet.allOf(Subject.class);
        usual.removeIf(Subject::recordsHistory);
        return usual;
    }

    private static Set<Subject> subjects(String list) {
        List<String> ids = choose(
                "subject", list, Stream.of(Subject.values()).map(Subject::id).toList());
        Set<Subject> chosen = EnumSet.allOf(Subject.class);
        chosen.removeIf(subject -> !ids.contains(subject.id()));
        return chosen;
    }

    private static List<String> choose(String what, String list, List<String> known) {
        List<String> chosen = List.of(list.split(",", -1));
        for (String name : chosen) {
            if (!known.contains(name)) {
                throw new UsageException(
                        "unknown " + what + " '" + name + "'; choose from " + String.join(", ", known));
            }
        }
        return chosen;
    }

    private static Duration time(String flag, String text, long leastMillis) {
        Matcher match = TIME.matcher(text);
        if (!match.matches()) {
            throw new UsageException(flag + " takes a time such as 3s or 500ms, not '" + text + "'");
        }
        int unit = "ms".equals(match.group(2)) ? 1 : "m".equals(match.group(2)) ? 60_000 : 1_000;
        long millis = Math.round(Double.parseDouble(match.group(1)) * unit);
        if (millis < leastMillis) {
            throw new UsageException(flag + " must be at least " + leastMillis + "ms");
        }
        return Duration.ofMillis(millis);
    }

    private static int count(String flag, String text, int most) {
        int count = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        if (count < 1 || count > most) {
            throw new UsageException(flag + " takes a whole number from 1 to " + most + ", not '" + text + "'");
        }
        return count;
    }

    private static String jvmOption(String text) {
        if (!text.startsWith("-")) {
            throw new UsageException("--jvm takes one JVM option such as -Xmx2g, not '" + text + "'");
        }
        return text;
    }
}
