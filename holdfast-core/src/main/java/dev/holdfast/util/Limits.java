package dev.holdfast.util;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Checks what callers pass in. Each refusal names the cause and the fix. */
public final class Limits {
    private static final int MAX_TEXT_LENGTH = 1024;
    public static final Duration MIN_INTERVAL = Duration.ofMillis(50);

    private static final Duration MIN_RENEWED_LEASE = Duration.ofMillis(500);
    private static final Duration YEAR = Duration.ofDays(365);
    /** Far enough below the range of a nanosecond clock that sums of such spans cannot overflow. */
    private static final Duration MAX_SPAN = Duration.ofDays(36_500);
    /** Well within the 43 bits that a job's record has for a tick. */
    private static final Instant END_OF_TICKS = Instant.parse("2200-01-01T00:00:00Z");

    private Limits() {}

    /** Returns the length of a renewed lease, if it is in range. */
    public static Duration renewedLease(@Nullable Duration lease) {
        return within("The time of a renewed lease", lease, MIN_RENEWED_LEASE, YEAR);
    }

    /** Returns the length of a fixed lease, if it is in range. */
    public static Duration fixedLease(@Nullable Duration lease) {
        return within("The time of a fixed lease", lease, MIN_INTERVAL, YEAR);
    }

    /** Returns the maximum hold time, if it is in range. */
    public static Duration maxHold(@Nullable Duration time) {
        return within("The maximum hold time", time, MIN_INTERVAL, MAX_SPAN);
    }

    /** Returns a span of time that may be zero, if it is in range. */
    public static Duration span(String what, @Nullable Duration span) {
        return within(what, span, Duration.ZERO, MAX_SPAN);
    }

    /** Returns the name of a lock, if it is legal. */
    public static String name(@Nullable String name) {
        return text("A lock name", name);
    }

    /** Returns a job's tick in milliseconds since 1970, if it is in range. */
    public static long tickMillis(@Nullable Instant tick) {
        Instant given = present("The tick", tick);
        if (given.isBefore(Instant.EPOCH) || !given.isBefore(END_OF_TICKS)) {
            throw new IllegalArgumentException("The tick is " + given + ". Give a time from 1970 to 2199.");
        }
        return given.toEpochMilli();
    }

    /** Returns a job's period in milliseconds, if it is whole and in range. */
    public static long periodMillis(@Nullable Duration period) {
        long millis =
                within("A job's period", period, Duration.ofMillis(1), YEAR).toMillis();
        if (!Duration.ofMillis(millis).equals(period)) {
            throw new IllegalArgumentException("A job's period is " + period + ". Give whole milliseconds.");
        }
        return millis;
    }

    public static Duration jobMemory(@Nullable Duration time) {
        return within("The time for which a job is remembered", time, Duration.ofSeconds(1), YEAR);
    }

    public static Duration fixedLease(long lease, TimeUnit unit) {
        if (lease <= 0) {
            throw new IllegalArgumentException("The time of a fixed lease is " + lease
                    + ". Give a positive time, or use the form without one for a lease that renews itself.");
        }
        return fixedLease(Duration.ofMillis(present("The time unit", unit).toMillis(lease)));
    }

    public static Duration extension(@Nullable Duration time) {
        return within("An extension", time, MIN_INTERVAL, YEAR);
    }

    /** A negative time is none, because it is usually what is left of a minimum. */
    public static long releaseDelayNanos(@Nullable Duration time) {
        String what = "The time for which the name stays taken";
        return present(what, time).isNegative()
                ? 0
                : within(what, time, Duration.ZERO, YEAR).toNanos();
    }

    public static Duration onceMemory(@Nullable Duration time) {
        return within("The time for which a key is remembered", time, Duration.ofSeconds(1), YEAR);
    }

    public static Duration renewalInterval(@Nullable Duration interval) {
        return within("The renewal interval", interval, MIN_INTERVAL, YEAR);
    }

    /** A negative wait is no wait, because it is usually what is left of a budget. */
    public static long waitNanos(@Nullable Duration wait) {
        Duration given = present("The wait", wait);
        return given.isNegative() ? 0 : span("The wait", given).toNanos();
    }

    /** Saturates, as {@code Lock.tryLock} must. */
    public static long waitNanos(long wait, TimeUnit unit) {
        return Math.max(0, Math.min(present("The time unit", unit).toNanos(wait), MAX_SPAN.toNanos()));
    }

    public static int count(String what, int count, int max) {
        if (count < 1 || count > max) {
            throw new IllegalArgumentException(what + " is " + count + ". Give 1 to " + max + ".");
        }
        return count;
    }

    public static String text(String what, @Nullable String text) {
        if (text == null || text.isBlank()) {
            throw new IllegalArgumentException(
                    what + " is " + (text == null ? "null" : "blank") + ". Give 1 to 1,024 characters of text.");
        }
        int length = text.codePointCount(0, text.length());
        if (length > MAX_TEXT_LENGTH) {
            throw new IllegalArgumentException(what + " has " + length
                    + " characters, and the limit is 1,024. Shorten it, for example by hashing it.");
        }
        // Stores keep UTF-8, in which all broken pairs look alike.
        if (hasSurrogate(text) && !StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
            throw new IllegalArgumentException(what + " has half of a surrogate pair: " + Text.quote(text)
                    + ". Do not cut text in the middle of a character.");
        }
        return text;
    }

    /** Returns a value, if it is not null. */
    public static <T> T present(String what, @Nullable T value) {
        if (value == null) {
            throw new IllegalArgumentException(what + " is null. Give a value.");
        }
        return value;
    }

    private static boolean hasSurrogate(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }

    private static Duration within(String what, @Nullable Duration value, Duration min, Duration max) {
        Duration given = present(what, value);
        if (given.compareTo(min) < 0) {
            throw new IllegalArgumentException(
                    what + " is too short: " + Text.of(given) + ". Give at least " + Text.of(min) + ".");
        }
        if (given.compareTo(max) > 0) {
            throw new IllegalArgumentException(
                    what + " is too long: " + Text.of(given) + ". Give at most " + Text.of(max) + ".");
        }
        return given;
    }
}
