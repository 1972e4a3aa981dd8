package dev.holdfast.contract.support;

import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Election;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the listeners of an election's candidates have heard, in one order. */
public final class ElectionEvents {
    private final List<String> events = new CopyOnWriteArrayList<>();

    /** Returns a listener that records {@code "<who> elected"}, {@code "<who> resigned"} or {@code "<who> <reason>"}. */
    public Election.Listener of(String who) {
        return new Election.Listener() {
            @Override
            public void elected(Lease lease) {
                record("elected");
            }

            @Override
            public void deposed(Optional<LeaseLoss> loss) {
                record(loss.map(lost -> lost.reason().name()).orElse("resigned"));
            }

            private void record(String what) {
                String thread = Thread.currentThread().getName();
                boolean forUsers = thread.startsWith("holdfast-callback-") || thread.startsWith("holdfast-listener-");
                events.add(who + " " + what + (forUsers ? "" : " on " + thread));
            }
        };
    }

    /** Waits until exactly this has been heard. */
    public void await(String... expected) {
        eventually(() -> assertThat(events).containsExactly(expected));
    }
}
