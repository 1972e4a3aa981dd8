package dev.holdfast.testkit.net;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** The faults that are switched on at a proxy, shared by its links. */
final class Faults {
    volatile boolean requestsHeld;
    volatile boolean repliesHeld;
    volatile boolean messagesDropped;
    volatile Duration latency = Duration.ZERO;
    volatile Predicate<String> silencedOpenings = opening -> false;
    final List<ReplyTrap> traps = new CopyOnWriteArrayList<>();

    void clear() {
        requestsHeld = false;
        repliesHeld = false;
        messagesDropped = false;
        latency = Duration.ZERO;
        silencedOpenings = opening -> false;
        traps.clear();
    }
}
