package dev.holdfast.spi;

import org.jspecify.annotations.Nullable;

/** Who asks for a lock, as the store records it for others to see. */
public record Claimant(
        Origin origin, String thread, @Nullable String ownerId) {

    /** The part that all requests of one client share. */
    public record Origin(String clientName, String host, long pid) {}
}
