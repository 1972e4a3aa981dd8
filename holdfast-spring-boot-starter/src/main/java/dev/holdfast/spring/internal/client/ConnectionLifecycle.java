package dev.holdfast.spring.internal.client;

import dev.holdfast.internal.EngineAccess;
import java.util.List;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;

/**
 * Closes the clients' connections when the context stops, as a checkpoint requires, and opens them when it starts again.
 * A context that is closing keeps them until the clients are destroyed, so that destroy methods can take locks.
 */
public final class ConnectionLifecycle implements SmartLifecycle, ApplicationListener<ContextClosedEvent> {
    private final ApplicationContext context;
    private final ClientBeans clients;
    private volatile List<EngineAccess> disconnected = List.of();
    private volatile boolean running;
    private volatile boolean closing;

    public ConnectionLifecycle(ApplicationContext context, ClientBeans clients) {
        this.context = context;
        this.clients = clients;
    }

    @Override
    public void start() {
        reconnect();
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        if (!closing) {
            disconnected = List.copyOf(clients.byName().values());
            disconnected.forEach(EngineAccess::disconnect);
        }
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        // A child context's event arrives here too.
        if (context.equals(event.getApplicationContext())) {
            closing = true;
            reconnect();
        }
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** First to start and last to stop, since a bean of any phase may take a lock as it does so. */
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }

    /** Overrides a method of Spring 7, which pauses a test's context while another is in use. Leases outlast that. */
    public boolean isPauseable() {
        return false;
    }

    private void reconnect() {
        disconnected.forEach(EngineAccess::reconnect);
        disconnected = List.of();
    }
}
