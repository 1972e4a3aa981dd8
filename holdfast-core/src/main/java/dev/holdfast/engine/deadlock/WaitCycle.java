package dev.holdfast.engine.deadlock;

import dev.holdfast.Deadlock;
import dev.holdfast.LockWaiter;
import dev.holdfast.engine.deadlock.WaitGraph.Edge;
import dev.holdfast.engine.deadlock.WaitGraph.Node;
import dev.holdfast.util.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Waits that block each other. The holder of each edge waits for the lease of the next. */
record WaitCycle(List<Edge> edges) implements Deadlock {

    @Override
    public List<Link> links() {
        return edges.stream()
                .<Link>map(edge -> new Step(
                        edge.holder().call().place(),
                        edge.held().name(),
                        edge.held().leaseId(),
                        edge.holder().call().name()))
                .toList();
    }

    /** Returns what is equal in two readings only if they show the same waits and the same leases. */
    Set<String> identity() {
        return edges.stream()
                .map(edge -> edge.held().leaseId() + " " + edge.holder().call().number() + " " + edge.through())
                .collect(Collectors.toSet());
    }

    /** Returns the wait to end, on which all clients agree. */
    Optional<Node> victim() {
        return edges.stream()
                .map(Edge::holder)
                .filter(node -> node.notice().yields())
                .max(Comparator.<Node, String>comparing(node -> node.notice().clientId())
                        .thenComparingLong(node -> node.call().number()));
    }

    @Override
    public String toString() {
        return links().stream().map(Link::toString).collect(Collectors.joining("; ", "Deadlock: ", ""));
    }

    private record Step(LockWaiter waiter, String holds, String leaseId, String waitsFor) implements Link {
        @Override
        public String toString() {
            return waiter + " holds " + Text.quote(holds) + " and waits for " + Text.quote(waitsFor);
        }
    }
}
