package dev.holdfast.torture.deployment;

import dev.holdfast.testkit.net.FaultProxy;
import java.util.List;

/** One client's way to the servers: a proxy before each, and the URI that leads through them. */
public record ClientNetwork(String uri, List<FaultProxy> proxies) implements AutoCloseable {

    /** Lifts every fault. */
    public void heal() {
        proxies.forEach(FaultProxy::heal);
    }

    /** Returns how many connections the client has open. */
    public int openConnections() {
        return proxies.stream().mapToInt(FaultProxy::openConnections).sum();
    }

    @Override
    public void close() {
        proxies.forEach(FaultProxy::close);
    }
}
