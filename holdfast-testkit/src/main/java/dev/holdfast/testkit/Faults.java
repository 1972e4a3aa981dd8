package dev.holdfast.testkit;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The faults that are switched on at a proxy, shared by its links. */
final class Faults {
    volatile boolean requestsHeld;
    volatile boolean repliesHeld;
    volatile boolean messagesDropped;
    volatile Duration latency = Duration.ZERO;
    final List<ReplyTrap> traps = new CopyOnWriteArrayList<>();

    void clear() {
        requestsHeld = false;
        repliesHeld = false;
        messagesDropped = false;
        latency = Duration.ZERO;
        traps.clear();
    }
}
