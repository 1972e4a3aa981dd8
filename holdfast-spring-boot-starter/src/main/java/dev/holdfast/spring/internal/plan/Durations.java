package dev.holdfast.spring.internal.plan;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;
import org.springframework.boot.convert.DurationStyle;

/** Reads times as Spring 6.2's {@code @Scheduled} does. Spring's own parser is missing from Boot 3.2 and 3.3. */
final class Durations {
    private static final Pattern PART = Pattern.compile("\\d+(?:ns|us|ms|[dhms])");
    private static final Pattern COMPOSITE = Pattern.compile("[+-]?\\(?\\s?(?:" + PART + "\\s?)++\\)?");

    private Durations() {}

    /**
     * Reads {@code 5s}, {@code PT5S}, {@code 1m30s}, or a bare number in this unit.
     *
     * @throws IllegalArgumentException for any other text
     */
    static Duration parse(String text, ChronoUnit unit) {
        if (!COMPOSITE.matcher(text).matches()) {
            return DurationStyle.detectAndParse(text, unit);
        }
        Duration sum = PART.matcher(text)
                .results()
                .map(part -> DurationStyle.SIMPLE.parse(part.group()))
                .reduce(Duration.ZERO, Duration::plus);
        return text.startsWith("-") ? sum.negated() : sum;
    }
}
