package dev.holdfast.spi;

import static dev.holdfast.util.Fields.escape;

import dev.holdfast.util.Fields;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Who asks for a lock, as the store records it for others to see. */
public record Claimant(
        Origin origin, String thread, @Nullable String ownerId) {
    private static final int MAX_THREAD_NAME = 200;

    /** Reads what {@link #encode()} wrote, and ignores any further fields. */
    public static Optional<Claimant> decode(String line) {
        List<String> fields = Fields.split(line);
        if (fields.size() < 5 || !fields.get(2).matches("\\d{1,18}")) {
            return Optional.empty();
        }
        Origin origin = new Origin(fields.get(0), fields.get(1), Long.parseLong(fields.get(2)));
        return Optional.of(new Claimant(origin, fields.get(3), fields.get(4).isEmpty() ? null : fields.get(4)));
    }

    /** Returns the {@link Fields} client, host, pid, thread and owner id. */
    public String encode() {
        return escape(origin.clientName()) + "|" + escape(origin.host()) + "|" + origin.pid() + "|"
                + escape(thread.length() > MAX_THREAD_NAME ? thread.substring(0, MAX_THREAD_NAME) : thread) + "|"
                + (ownerId == null ? "" : escape(ownerId));
    }

    /** The part that all requests of one client share. */
    public record Origin(String clientName, String host, long pid) {}
}
