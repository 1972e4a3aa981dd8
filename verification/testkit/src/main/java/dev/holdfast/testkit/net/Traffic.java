package dev.holdfast.testkit.net;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What a proxy has seen. */
final class Traffic {
    private final Map<String, Long> requests = new ConcurrentHashMap<>();
    private final AtomicLong connections = new AtomicLong();
    private final AtomicLong droppedMessages = new AtomicLong();

    void countRequest(Frame request) {
        if (!request.name().isEmpty()) {
            requests.merge(request.name(), 1L, Long::sum);
        }
    }

    void countConnection() {
        connections.incrementAndGet();
    }

    void countDroppedMessage() {
        droppedMessages.incrementAndGet();
    }

    Map<String, Long> requests() {
        return new TreeMap<>(requests);
    }

    long connections() {
        return connections.get();
    }

    long droppedMessages() {
        return droppedMessages.get();
    }

    void reset() {
        requests.clear();
        connections.set(0);
        droppedMessages.set(0);
    }
}
