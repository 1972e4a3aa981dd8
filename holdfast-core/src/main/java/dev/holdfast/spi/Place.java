package dev.holdfast.spi;

import dev.holdfast.LockMode;
import dev.holdfast.LockWaiter;
import dev.holdfast.util.Text;
import java.time.Instant;

/**
 * A waiter, as others see it.
 *
 * @param id of its request, or empty if it waits inside its client
 */
public record Place(String id, Claimant claimant, Share share, Instant since) implements LockWaiter {

    @Override
    public String clientName() {
        return claimant.origin().clientName();
    }

    @Override
    public String host() {
        return claimant.origin().host();
    }

    @Override
    public long pid() {
        return claimant.origin().pid();
    }

    @Override
    public String thread() {
        return claimant.thread();
    }

    @Override
    public LockMode mode() {
        return share.mode();
    }

    @Override
    public int permits() {
        return share.permits();
    }

    @Override
    public String toString() {
        return "client " + Text.quote(clientName()) + " (host " + Text.quote(host()) + ", pid " + pid() + ", thread "
                + Text.quote(thread()) + ", waiting since " + since + ")";
    }
}
