package dev.holdfast.engine;

import dev.holdfast.LeaseLoss;
import dev.holdfast.util.Text;
import java.io.Serializable;
import java.util.Optional;

/**
 * A loss, and the sentence that logs and errors give for it. It is serialized inside a {@code LeaseLostException}, so its
 * name, its package and its components must stay as they are.
 */
public record Loss(String name, long token, Reason reason, String given) implements LeaseLoss, Serializable {

    public Loss(String name, long token, Reason reason) {
        this(name, token, reason, "");
    }

    @Override
    public Optional<String> explanation() {
        return given.isEmpty() ? Optional.empty() : Optional.of(given);
    }

    @Override
    public String toString() {
        String why = switch (reason) {
            case DEADLINE_PASSED -> "its deadline passed with no renewal";
            case GONE_FROM_STORE -> "it is gone from the store";
            case REVOKED -> given.isEmpty() ? "it was revoked" : "it was revoked, with the reason " + Text.quote(given);
            case MAX_HOLD_REACHED -> "it reached its maximum hold time";
            case OWNER_THREAD_DIED -> "its thread ended without unlocking";
            case CLIENT_CLOSED -> "the client was closed";
        };
        return "The lease on lock " + Text.quote(name) + " (token " + token + ") was lost: " + why + " [" + reason
                + "]";
    }
}
