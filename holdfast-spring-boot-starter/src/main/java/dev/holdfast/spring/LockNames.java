package dev.holdfast.spring;

import dev.holdfast.spring.internal.lease.KeyParts;
import dev.holdfast.util.Limits;
import org.jspecify.annotations.Nullable;

/** Builds lock names as {@link WithLock} does, so that other code can take the same lock or ask for its token. */
public final class LockNames {

    private LockNames() {}

    /**
     * Joins a name and key parts with colons: {@code of("stock", "A1")} is {@code stock:A1}. In a part, {@code %} and
     * {@code :} become {@code %25} and {@code %3A}, so different parts never give the same name. An enum stands for its
     * name, a record for its components, and anything else for its {@code toString()}.
     *
     * @throws IllegalArgumentException if a part is null or has no text that is the same in every process, or if the
     *     result is too long for a lock name
     */
    public static String of(String name, @Nullable Object... parts) {
        StringBuilder joined = new StringBuilder(Limits.name(name));
        for (Object part : Limits.present("The array of key parts", parts)) {
            KeyParts.append(joined, part);
        }
        return Limits.name(joined.toString());
    }
}
