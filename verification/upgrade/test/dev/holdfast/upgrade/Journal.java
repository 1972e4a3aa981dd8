package dev.holdfast.upgrade;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The holds that the workers of all instances report. Their {@code System.nanoTime()} is the machine's one clock. */
final class Journal {
    private final Queue<Hold> holds = new ConcurrentLinkedQueue<>();

    record Hold(String version, int instance, String name, String worker, long token, long from, long to) {
        boolean isShared() {
            return worker.startsWith("read") || worker.startsWith("permit");
        }
    }

    void read(String version, int instance, String line) {
        String[] words = line.split(" ", -1);
        if (words[0].equals("held")) {
            holds.add(new Hold(
                    version,
                    instance,
                    words[1],
                    words[2],
                    Long.parseLong(words[3]),
                    Long.parseLong(words[4]),
                    Long.parseLong(words[5])));
        }
    }

    int size() {
        return holds.size();
    }

    /** Counts the holds that began after a time, by instance and worker, as in {@code old-1/lock2}. */
    Map<String, Long> countsSince(long time) {
        return holds.stream()
                .filter(hold -> hold.from() - time > 0)
                .collect(groupingBy(hold -> hold.version() + "-" + hold.instance() + "/" + hold.worker(), counting()));
    }

    void checkExclusion(String name) {
        List<Hold> open = new ArrayList<>();
        for (Hold hold : holdsOf(name)) {
            open.removeIf(earlier -> earlier.to() < hold.from());
            open.add(hold);
            int room = hold.worker().startsWith("permit") ? Client.PERMITS : Integer.MAX_VALUE;
            if (open.size() > (open.stream().allMatch(Hold::isShared) ? room : 1)) {
                throw new AssertionError("These holds overlap: " + open);
            }
        }
    }

    /** Holds that share a name may be reported out of order, so only those that conflict are compared. */
    void checkTokens(String name) {
        long highest = 0;
        long highestExclusive = 0;
        for (Hold hold : holdsOf(name)) {
            assertThat(hold.token())
                    .as("the token of %s", hold)
                    .isGreaterThan(hold.isShared() ? highestExclusive : highest);
            highest = Math.max(highest, hold.token());
            highestExclusive = hold.isShared() ? highestExclusive : hold.token();
        }
        assertThat(holdsOf(name).stream().map(Hold::token).distinct().count())
                .as("the distinct tokens of %s", name)
                .isEqualTo(holdsOf(name).size());
    }

    /** Returns, in rising order, for how many nanoseconds the name was idle each time that it passed to this version. */
    List<Long> handOffsTo(String version, String name) {
        List<Hold> all = holdsOf(name);
        List<Long> gaps = new ArrayList<>();
        for (int i = 1; i < all.size(); i++) {
            if (all.get(i).version().equals(version)
                    && !all.get(i - 1).version().equals(version)) {
                gaps.add(all.get(i).from() - all.get(i - 1).to());
            }
        }
        return gaps.stream().sorted().toList();
    }

    private List<Hold> holdsOf(String name) {
        return holds.stream()
                .filter(hold -> hold.name().equals(name))
                .sorted(comparingLong(Hold::from))
                .toList();
    }
}
