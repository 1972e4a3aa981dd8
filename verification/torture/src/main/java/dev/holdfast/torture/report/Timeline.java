package dev.holdfast.torture.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import com.google.gson.Gson;
import dev.holdfast.torture.check.Finding;
import dev.holdfast.torture.check.Verdict;
import dev.holdfast.torture.history.History;
import dev.holdfast.torture.history.Hold;
import dev.holdfast.torture.history.RecordedFault;
import dev.holdfast.torture.history.TargetLock;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A verdict as one page that needs no other file. Times on it are microseconds from the start of the run. */
public final class Timeline {
    private final History history;

    private Timeline(History history) {
        this.history = history;
    }

    /** Returns the page. */
    public static String of(String title, String summary, Verdict verdict) throws IOException {
        History history = verdict.history();
        Timeline timeline = new Timeline(history);
        Map<String, Object> run = Map.of(
                "title", title,
                "summary", summary,
                "length", timeline.micros(history.span().end()),
                "clients",
                        history.processes().stream()
                                .mapToInt(process -> process.client() + 1)
                                .max()
                                .orElse(0),
                "names", Stream.of(TargetLock.values()).map(timeline::name).toList(),
                "faults", history.faults().stream().map(timeline::fault).toList(),
                "findings", verdict.findings().stream().map(timeline::finding).toList());
        // Gson escapes < and >, so no text can end the script element.
        return resource("timeline.html")
                .replace("/* script */", resource("timeline.js"))
                .replace("/* run */", new Gson().toJson(run));
    }

    private Map<String, Object> name(TargetLock target) {
        List<List<Object>> holds =
                history.holdsOn(target).stream().map(this::hold).toList();
        return Map.of("label", Summary.label(target), "capacity", target.capacity(), "holds", holds);
    }

    // A list, because there may be a hundred thousand.
    private List<Object> hold(Hold hold) {
        int ending = hold.call().noticed().isPresent() ? 1 : hold.call().released() ? 0 : 2;
        return List.of(
                micros(hold.from()),
                hold.span().length() / 1000,
                hold.call().process().client(),
                hold.weight(),
                ending,
                hold.token());
    }

    private Map<String, Object> fault(RecordedFault fault) {
        return Map.of(
                "name", fault.name(),
                "start", micros(fault.span().start()),
                "end", micros(fault.span().end()),
                "client", fault.client(),
                "impact", fault.impact(),
                "forgotten",
                        fault.forgotten().stream().sorted().map(Summary::label).toList());
    }

    private Map<String, Object> finding(Finding finding) {
        return Map.of(
                "promise", finding.promise().text(),
                "time", micros(finding.time()),
                "name", finding.target().map(Summary::label).orElse(""),
                "text", finding.text(),
                "excuse", finding.excuse().orElse(""));
    }

    private long micros(long time) {
        return (time - history.span().start()) / 1000;
    }

    private static String resource(String name) throws IOException {
        return Resources.toString(Resources.getResource(Timeline.class, name), UTF_8);
    }
}
