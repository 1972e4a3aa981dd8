package dev.holdfast.engine.history;

import dev.holdfast.spi.StoreUri;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.Optional;

/** For how long, and in how many bytes, the store keeps the history. */
public record HistorySettings(long keepMillis, long maxBytes) {
    private static final long MEGABYTE = 1 << 20;
    private static final long MAX_MEGABYTES = 1024;

    /** Reads the parameters {@code history} and {@code historySize}. Empty means that the history is off. */
    public static Optional<HistorySettings> of(StoreUri uri) {
        long maxBytes = bytes(uri.parameter("historySize").orElse("32MB"));
        if (uri.parameter("historySize").isPresent() && uri.parameter("history").isEmpty()) {
            throw StoreUri.malformed("it has historySize without history", "Add a time such as history=24h");
        }
        return uri.parameter("history")
                .filter(time -> !time.equals("off"))
                .map(time -> new HistorySettings(millis(time), maxBytes));
    }

    private static long millis(String text) {
        Duration time = Duration.ZERO;
        if (text.matches("\\d{1,9}[smhd]")) {
            long amount = Long.parseLong(text.substring(0, text.length() - 1));
            time = switch (text.charAt(text.length() - 1)) {
                case 's' -> Duration.ofSeconds(amount);
                case 'm' -> Duration.ofMinutes(amount);
                case 'h' -> Duration.ofHours(amount);
                default -> Duration.ofDays(amount);
            };
        }
        if (time.compareTo(Duration.ofMinutes(1)) < 0 || time.compareTo(Duration.ofDays(365)) > 0) {
            throw StoreUri.malformed(
                    "history is " + Text.quote(text), "Give a time from 1m to 365d, such as history=24h, or off");
        }
        return time.toMillis();
    }

    private static long bytes(String text) {
        long megabytes = text.matches("\\d{1,9}MB") ? Long.parseLong(text.substring(0, text.length() - 2)) : 0;
        if (megabytes < 1 || megabytes > MAX_MEGABYTES) {
            throw StoreUri.malformed("historySize is " + Text.quote(text), "Give a size from 1MB to 1024MB");
        }
        return megabytes * MEGABYTE;
    }
}
