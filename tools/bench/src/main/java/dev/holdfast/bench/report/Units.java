package dev.holdfast.bench.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Locale;

/** Writes figures to three digits, which is already more than the repeats agree on. */
public final class Units {
    private Units() {}

    public static String number(double value) {
        if (!Double.isFinite(value)) {
            return "-";
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
        return rounded.scale() > 0 ? rounded.toPlainString() : count(rounded.longValue());
    }

    public static String count(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    public static String micros(double micros) {
        if (Double.isNaN(micros)) {
            return "-";
        }
        if (micros < 999.5) {
            return number(micros) + " µs";
        }
        return micros < 999_500 ? number(micros / 1e3) + " ms" : number(micros / 1e6) + " s";
    }

    public static String time(Duration time) {
        return micros(time.toNanos() / 1e3);
    }

    public static String bytes(double bytes) {
        return number(bytes) + " B";
    }

    static String fraction(double value) {
        return String.format(Locale.ROOT, "%.2f", value);
    }
}
