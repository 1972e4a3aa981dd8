package dev.holdfast.redis.store;

import dev.holdfast.LockMode;
import dev.holdfast.redis.store.protocol.ScriptOperations;
import dev.holdfast.redis.store.topology.Topology;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Occupancy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Reads more of a name's holders than one script call may, a page at a time. It finds all that stay meanwhile. */
final class HolderScan {
    private final Topology topology;
    private final ScriptOperations operations;
    private final String name;
    private final int limit;
    private final Map<String, Holder> byLeaseId = new LinkedHashMap<>();

    HolderScan(Topology topology, ScriptOperations operations, String name, int limit) {
        this.topology = topology;
        this.operations = operations;
        this.name = name;
        this.limit = limit;
    }

    /** Takes what an inspection for one page of holders found, and returns it with all holders up to the limit. */
    CompletableFuture<Occupancy> complete(Occupancy sample) {
        if (sample.holders().stream().allMatch(holder -> holder.mode() == LockMode.EXCLUSIVE)) {
            return CompletableFuture.completedFuture(sample);
        }
        return readFrom("0").thenApply(holders -> holders.isEmpty() ? sample : new Occupancy(holders, sample.queue()));
    }

    private CompletableFuture<List<Holder>> readFrom(String cursor) {
        return topology.submit(operations.holderPage(name, cursor)).thenCompose(page -> {
            page.holders().forEach(holder -> holder.leaseId().ifPresent(id -> byLeaseId.put(id, holder)));
            return page.cursor().equals("0") || byLeaseId.size() >= limit
                    ? CompletableFuture.completedFuture(
                            byLeaseId.values().stream().limit(limit).toList())
                    : readFrom(page.cursor());
        });
    }
}
