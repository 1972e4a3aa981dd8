package dev.holdfast.spring.internal.lease;

import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Turns the parts of a key into the text of a lock name. */
public final class KeyParts {
    private static final int LONGEST_NUMBER = 1024;

    private KeyParts() {}

    public static void append(StringBuilder name, @Nullable Object part) {
        if (part == null) {
            throw new IllegalArgumentException("A key part is null. Give a value.");
        }
        checkType(part.getClass());
        if (part instanceof Record) {
            for (RecordComponent component : part.getClass().getRecordComponents()) {
                Method accessor = component.getAccessor();
                ReflectionUtils.makeAccessible(accessor);
                append(name, ReflectionUtils.invokeMethod(accessor, part));
            }
        } else {
            name.append(':').append(textOf(part).replace("%", "%25").replace(":", "%3A"));
        }
    }

    /** Refuses a class whose objects cannot be key parts. */
    public static void checkType(Class<?> type) {
        if (type.isArray() || Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) {
            throw refusal(type, "which holds several values. Use \"each\" for one lock per element.");
        }
        if (type == Optional.class) {
            throw refusal(type, "which may be empty. Use its value.");
        }
        if (Date.class.isAssignableFrom(type) || Calendar.class.isAssignableFrom(type)) {
            throw refusal(type, "whose text depends on the time zone. Use a java.time type.");
        }
        if (ClassUtils.getMethod(type, "toString").getDeclaringClass() == Object.class) {
            throw refusal(type, "which has no toString() of its own. Use its id.");
        }
    }

    private static String textOf(Object part) {
        if (part instanceof Enum<?> constant) {
            return constant.name();
        }
        if (part instanceof BigDecimal number && Math.abs((long) number.scale()) <= LONGEST_NUMBER) {
            return number.stripTrailingZeros().toPlainString();
        }
        String text = part.toString();
        if (text == null || (!(part instanceof CharSequence) && showsIdentity(text, part))) {
            throw refusal(part.getClass(), "whose toString() does not give a value. Use its id.");
        }
        return text;
    }

    /** A lazy proxy shows the identity of its target, which is an object of one of its superclasses. */
    private static boolean showsIdentity(String text, Object part) {
        if (text.indexOf('@') < 0) {
            return false;
        }
        for (Class<?> type = part.getClass(); type != null; type = type.getSuperclass()) {
            if (Pattern.compile(Pattern.quote(type.getName()) + "@[0-9a-f]{1,8}\\b")
                    .matcher(text)
                    .find()) {
                return true;
            }
        }
        return text.contains("@" + Integer.toHexString(System.identityHashCode(part)));
    }

    private static IllegalArgumentException refusal(Class<?> type, String why) {
        return new IllegalArgumentException("A key part is a " + type.getTypeName() + ", " + why);
    }
}
