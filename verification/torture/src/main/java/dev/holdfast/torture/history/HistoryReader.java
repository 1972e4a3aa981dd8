package dev.holdfast.torture.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.TreeRangeSet;
import dev.holdfast.torture.history.History.Note;
import dev.holdfast.torture.history.History.Numbered;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Turns journals into a {@link History}. */
public final class HistoryReader {
    private final LongSummaryStatistics times = new LongSummaryStatistics();
    private final List<RecordedProcess> processes = new ArrayList<>();
    private final List<Call> calls = new ArrayList<>();
    private final List<Hold> holds = new ArrayList<>();
    private final List<RecordedFault> faults = new ArrayList<>();
    private final List<Numbered> writes = new ArrayList<>();
    private final List<Numbered> jobRuns = new ArrayList<>();
    private final List<Note> notes = new ArrayList<>();
    private long fenced;
    private long until = Long.MAX_VALUE;

    /** Reads the journals in a directory, which may still be growing. */
    public static History read(Path directory) throws IOException {
        HistoryReader reader = new HistoryReader();
        // Otherwise a later file could show a grant whose preceding release an earlier file did not have yet.
        reader.until = System.nanoTime();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.sorted().toList()) {
                String name = file.getFileName().toString();
                if (name.endsWith(Journal.SUFFIX)) {
                    String text = new String(Files.readAllBytes(file), UTF_8);
                    int client = Integer.parseInt(name.substring(0, name.indexOf('_')));
                    reader.add(client, text.substring(0, text.lastIndexOf('\n') + 1));
                }
            }
        }
        return reader.history();
    }

    /** Adds the journal of one process. */
    public void add(int client, String journal) {
        RecordedProcess process = new RecordedProcess(client, TreeRangeSet.create());
        processes.add(process);
        Map<String, Call> open = new HashMap<>();
        journal.lines()
                .map(text -> new Line(Splitter.on('\t').splitToList(text), open))
                .takeWhile(line -> line.time() <= until)
                .forEach(line -> apply(process, line));
    }

    /** Returns what has been added. */
    public History history() {
        List<Hold> valid = holds.stream()
                .filter(hold -> hold.call().wasValid())
                .sorted(Comparator.comparingLong(Hold::from))
                .toList();
        faults.sort(Comparator.comparingLong(fault -> fault.span().start()));
        TimeSpan span = times.getCount() == 0 ? new TimeSpan(0, 0) : new TimeSpan(times.getMin(), times.getMax());
        return new History(span, processes, calls, valid, faults, writes, fenced, jobRuns, notes);
    }

    private void apply(RecordedProcess process, Line line) {
        long time = line.time();
        times.accept(time);
        Event event = Event.valueOf(line.words.get(1));
        switch (event) {
            case ASKED -> {
                OptionalLong limit = line.number(2) < 0 ? OptionalLong.empty() : OptionalLong.of(line.number(2));
                Call call = new Call(process, line.text(1).intern(), time, limit, line.targets(3));
                line.open.put(line.text(0), call);
                calls.add(call);
            }
            case REFUSED -> line.call().answered = OptionalLong.of(time);
            case GRANTED -> {
                line.call().answered = OptionalLong.of(time);
                int weight = (int) line.number(2);
                holds.add(new Hold(
                        line.call(), line.target(), weight, line.number(3), line.text(4), time, line.number(5)));
            }
            case VALID -> {
                line.call().sawValid(time);
                line.call().deadline = Math.max(line.call().deadline, line.number(1));
            }
            case RELEASING -> {
                line.call().sawValid(time);
                line.call().released = true;
            }
            case INVALID -> {
                line.call().sawLost(time);
                if (line.call().wasValid()) {
                    line.call().sawValid(line.number(1));
                }
            }
            case TOLD -> {
                line.call().sawLost(time);
                line.call().lossNotices.add(new Call.LossNotice(time, line.text(1)));
            }
            case UNTOLD -> line.call().untold = true;
            case WROTE -> writes.add(new Numbered(time, line.call(), line.target(), line.number(2)));
            case FENCED -> fenced++;
            case RAN -> jobRuns.add(new Numbered(time, line.call(), TargetLock.JOB, line.number(1)));
            case STALLED -> process.stalls().add(new TimeSpan(line.number(0), time).range());
            case FAULT ->
                faults.add(new RecordedFault(
                        line.text(1),
                        new TimeSpan(line.number(0), time),
                        FaultImpact.valueOf(line.text(2)),
                        (int) line.number(3),
                        Set.copyOf(line.targets(4))));
            case RECOVERED, MEMBER -> notes.add(new Note(event, new TimeSpan(line.number(0), time), line.text(1)));
            case RESIDUE, MISBEHAVED -> notes.add(new Note(event, new TimeSpan(time, time), line.text(0)));
        }
    }

    private record Line(List<String> words, Map<String, Call> open) {
        long time() {
            return Long.parseLong(words.get(0));
        }

        String text(int field) {
            return words.get(field + 2);
        }

        long number(int field) {
            return Long.parseLong(text(field));
        }

        Call call() {
            return requireNonNull(open.get(text(0)), () -> "No such call: " + words);
        }

        TargetLock target() {
            return TargetLock.valueOf(text(1));
        }

        List<TargetLock> targets(int field) {
            return Splitter.on(',')
                    .omitEmptyStrings()
                    .splitToStream(text(field))
                    .map(TargetLock::valueOf)
                    .toList();
        }
    }
}
