package dev.holdfast.cli;

import dev.holdfast.util.Text;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Reads the times in options. */
final class DurationParser {
    static final Duration FOREVER = Duration.ofDays(36_500);

    private static final Pattern TIME = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?)(ms|s|m|h|d|)");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "", 1000L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private DurationParser() {}

    /** A bare number is seconds, as it is for {@code flock} and {@code sleep}. */
    static Duration parse(String text) {
        if (text.equals("forever")) {
            return FOREVER;
        }
        Matcher parts = TIME.matcher(text);
        if (!parts.matches()) {
            throw new TypeConversionException(
                    Text.quote(text) + " is not a time. Write it like 500ms, 10s, 1.5m, 2h or 1d");
        }
        BigDecimal unit = BigDecimal.valueOf(MILLIS.getOrDefault(parts.group(2), 1L));
        return Duration.ofMillis(new BigDecimal(parts.group(1)).multiply(unit).longValue());
    }
}
