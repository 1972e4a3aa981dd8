package dev.holdfast.redis.store;

import io.netty.util.concurrent.EventExecutor;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether wake-ups arrive, which a subscription alone does not show. The client has each master send it a
 * message, as a release would, and repeats that until they come. Only the I/O thread may use it.
 */
final class WakeUpCheck {
    private static final Logger log = LoggerFactory.getLogger(WakeUpCheck.class);
    private static final long WAIT_MILLIS = 500;
    private static final long REPEAT_MILLIS = 2000;

    private final EventExecutor ioThread;
    private final Supplier<List<String>> names;
    private final Function<String, CompletableFuture<Boolean>> send;
    private final BooleanSupplier subscribed;
    private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();
    private final Set<String> unheard = new HashSet<>();
    private final Set<String> sent = new HashSet<>();

    private volatile boolean passed;
    private boolean heardAny;
    private boolean warned;
    private int round;

    /** {@code send} has the master of a name send the message, and tells whether it was allowed to. */
    WakeUpCheck(
            EventExecutor ioThread,
            Supplier<List<String>> names,
            Function<String, CompletableFuture<Boolean>> send,
            BooleanSupplier subscribed) {
        this.ioThread = ioThread;
        this.names = names;
        this.send = send;
        this.subscribed = subscribed;
    }

    /** Completes when the first messages have come, or have had their time. */
    CompletableFuture<Void> firstAttempt() {
        return firstAttempt;
    }

    boolean hasPassed() {
        return passed;
    }

    /** Starts anew, as each new subscription must. */
    void start() {
        round++;
        passed = false;
        heardAny = false;
        sent.clear();
        unheard.clear();
        unheard.addAll(names.get());
        for (String name : List.copyOf(unheard)) {
            var unused = send.apply(name).thenAcceptAsync(allowed -> sent(name, allowed), ioThread);
        }
        after(WAIT_MILLIS, () -> {
            firstAttempt.complete(null);
            // A master that is slow or down has sent nothing, and says nothing about wake-ups.
            Set<String> due = new HashSet<>(sent);
            after(WAIT_MILLIS, () -> judge(due));
        });
    }

    void heard(String name) {
        heardAny = true;
        unheard.remove(name);
        if (unheard.isEmpty()) {
            passed = true;
            firstAttempt.complete(null);
        }
    }

    private void sent(String name, boolean allowed) {
        sent.add(name);
        if (!allowed) {
            firstAttempt.complete(null);
        }
    }

    private void judge(Set<String> due) {
        if (!subscribed.getAsBoolean()) {
            return;
        }
        due.retainAll(unheard);
        passed = heardAny && due.isEmpty();
        if (!due.isEmpty() && !warned) {
            warned = true;
            log.warn("Redis let this client subscribe, but a message that a script published to it did not arrive, so"
                    + " waiters will poll. Allow PUBLISH, and check that no proxy keeps it from subscribers.");
        }
        if (!passed) {
            after(REPEAT_MILLIS, this::start);
        }
    }

    /** Runs a task later, unless the check has passed or started anew by then. */
    private void after(long millis, Runnable task) {
        int startedIn = round;
        Runnable ifStillDue = () -> {
            if (round == startedIn && !passed) {
                task.run();
            }
        };
        var unused = ioThread.schedule(ifStillDue, millis, TimeUnit.MILLISECONDS);
    }
}
