package dev.holdfast.contract.support;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LeaseLostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** What a listener on one lease has been told. */
public final class Losses {
    private final List<LeaseLoss> told = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Long> firstToldAt = new CompletableFuture<>();

    private Losses() {}

    /** Listens to this lease. */
    public static Losses of(Lease lease) {
        Losses losses = new Losses();
        lease.onLost(loss -> {
            losses.told.add(loss);
            losses.firstToldAt.complete(System.nanoTime());
        });
        return losses;
    }

    /** Returns the news so far. */
    public List<LeaseLoss> told() {
        return List.copyOf(told);
    }

    /** Waits for the news, and returns the {@link System#nanoTime()} at which it came. */
    public long toldAt() {
        return resultOf(firstToldAt);
    }

    /** Waits for the news, and checks that it came once and with this reason. */
    public void await(Reason reason) {
        awaitWithin(WAIT_LIMIT, reason);
    }

    /** Like {@link #await}, for news that must come within {@code limit}. */
    public void awaitWithin(Duration limit, Reason reason) {
        resultWithin(limit, firstToldAt);
        assertThat(told).extracting(LeaseLoss::reason).containsExactly(reason);
    }

    /** Checks that the call throws {@link LeaseLostException} with this reason. */
    public static void assertLost(Reason reason, Caller.Action call) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        LeaseLostException.class,
                        e -> assertThat(e.loss().reason()).isEqualTo(reason));
    }
}
