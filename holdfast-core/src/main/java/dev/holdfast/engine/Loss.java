package dev.holdfast.engine;

import dev.holdfast.LeaseLoss;
import dev.holdfast.spi.Text;
import java.io.Serializable;

/** A loss, and the sentence that logs and errors give for it. */
record Loss(String name, long token, Reason reason) implements LeaseLoss, Serializable {

    @Override
    public String toString() {
        String why = switch (reason) {
            case DEADLINE_PASSED -> "its deadline passed with no renewal";
            case GONE_FROM_STORE -> "it is gone from the store";
            case REVOKED -> "it was revoked";
            case MAX_HOLD_REACHED -> "it reached its maximum hold time";
            case OWNER_THREAD_DIED -> "its thread ended without unlocking";
            case CLIENT_CLOSED -> "the client was closed";
        };
        return "The lease on lock " + Text.quote(name) + " (token " + token + ") was lost: " + why + " [" + reason
                + "]";
    }
}
