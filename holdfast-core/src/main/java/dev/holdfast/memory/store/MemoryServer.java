package dev.holdfast.memory.store;

import dev.holdfast.ConfigurationException;
import dev.holdfast.util.Text;
import java.util.HashMap;
import java.util.Map;

/** What the clients of one {@code memory:} URI share. It lives until the last of them closes. */
final class MemoryServer {
    private static final Map<String, MemoryServer> OPEN = new HashMap<>();

    final TestClock clock;
    final LockTable table;
    final MemoryHistory history;

    private final String name;
    private int clients;

    private MemoryServer(String name, boolean manualClock) {
        this.name = name;
        clock = new TestClock(manualClock);
        table = new LockTable(clock);
        history = new MemoryHistory(table::wallTime);
        clock.start();
    }

    static MemoryServer join(String name, boolean manualClock) {
        synchronized (OPEN) {
            MemoryServer server = OPEN.computeIfAbsent(name, unused -> new MemoryServer(name, manualClock));
            if (server.clock.manual != manualClock) {
                throw new ConfigurationException("The memory store " + Text.quote(name)
                        + " is open with another clock. Use the same URI for all its clients, or another name.");
            }
            server.clients++;
            return server;
        }
    }

    void leave() {
        synchronized (OPEN) {
            if (--clients > 0) {
                return;
            }
            OPEN.remove(name);
        }
        clock.close();
    }
}
