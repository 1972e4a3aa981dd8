package dev.holdfast.example;

import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A series of Holdfast's, or a selector of some, as Prometheus writes it. The labels are only those of the meter. */
record Series(String metric, Map<String, String> labels) {
    /** Prometheus adds these as it scrapes. */
    static final List<String> TARGET_LABELS = List.of("job", "instance");

    /** The names of recording rules have colons, and are left out. */
    private static final Pattern SERIES = Pattern.compile("(?<![\\w:])(holdfast_\\w+)(\\{[^}]*})?");

    private static final Pattern LABEL = Pattern.compile("(\\w+)(?:=~?|![=~])\"([^\"]*)\"");

    static List<Series> allIn(String text) {
        return SERIES.matcher(text)
                .results()
                .map(found -> new Series(
                        found.group(1),
                        LABEL.matcher(found.group())
                                .results()
                                .filter(label -> !TARGET_LABELS.contains(label.group(1)))
                                .collect(toMap(label -> label.group(1), label -> label.group(2)))))
                .toList();
    }
}
