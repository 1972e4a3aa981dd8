package dev.holdfast.spring.internal.plan;

import dev.holdfast.LockOptions;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.core.env.PropertyResolver;

/** Reads the attributes that the annotations share. A bad one is an {@link IllegalArgumentException}. */
public record AttributeReader(PropertyResolver properties) {
    private static final Pattern EXPRESSION = Pattern.compile("#\\{|(^|[: ])#\\p{Alpha}");
    private static final Pattern NO_UNIT = Pattern.compile("[+-]?0*[1-9]\\d*");

    String text(String attribute) {
        return properties.resolveRequiredPlaceholders(attribute);
    }

    String name(String attribute) {
        String name = Limits.name(text(attribute));
        if (EXPRESSION.matcher(name).find()) {
            throw new IllegalArgumentException("The name " + Text.quote(name)
                    + " looks like an expression, but a name is plain text. Put expressions in the key of @WithLock.");
        }
        return name;
    }

    Optional<Duration> time(String what, String attribute) {
        String text = text(attribute).strip();
        if (text.isEmpty()) {
            return Optional.empty();
        }
        String refusal = what + " is " + Text.quote(text) + ". Give a time with its unit, such as 500ms or 5s.";
        if (NO_UNIT.matcher(text).matches()) {
            throw new IllegalArgumentException(refusal);
        }
        Duration time;
        try {
            time = Durations.parse(text, ChronoUnit.MILLIS);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(refusal, e);
        }
        return Optional.of(Limits.span(what, time));
    }

    LockOptions options(String leaseTime, String maxHoldTime) {
        LockOptions defaults = LockOptions.defaults();
        LockOptions options =
                time("leaseTime", leaseTime).map(defaults::withLeaseTime).orElse(defaults);
        return time("maxHoldTime", maxHoldTime).map(options::withMaxHoldTime).orElse(options);
    }
}
