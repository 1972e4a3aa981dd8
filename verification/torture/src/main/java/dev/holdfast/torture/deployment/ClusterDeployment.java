package dev.holdfast.torture.deployment;

import static dev.holdfast.torture.history.FaultImpact.NONE;
import static dev.holdfast.torture.history.FaultImpact.OUTAGE;

import dev.holdfast.testkit.redis.RedisCluster;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SlotMigration;
import dev.holdfast.torture.history.TargetLock;
import java.util.ArrayList;
import java.util.List;

/** A cluster of three masters, each with its replicas. A name's keys are in the slot of the bare name. */
public final class ClusterDeployment extends ReplicatedDeployment {
    private final RedisCluster cluster;

    /** Starts the servers. Zero means that clients ask for no acknowledgement. */
    public ClusterDeployment(int acknowledgements) {
        this(
                RedisCluster.builder()
                        .replicas(Math.max(1, acknowledgements))
                        .partitionable()
                        .start(),
                acknowledgements);
    }

    private ClusterDeployment(RedisCluster cluster, int acknowledgements) {
        super(cluster, acknowledgements);
        this.cluster = cluster;
        refreshMasters();
    }

    @Override
    public String describe() {
        return describe("Cluster");
    }

    @Override
    public ClientNetwork connect() {
        return connect("redis-cluster", cluster.nodes());
    }

    @Override
    public List<Fault> faults() {
        List<Fault> faults = new ArrayList<>(super.faults());
        // The master waits for its replica to catch up, so nothing is lost in any mode.
        faults.add(new Fault("fail over", OUTAGE, context -> {
            cluster.failover(context.pick(List.of(TargetLock.values())).lockName());
            cluster.heal();
            refreshMasters();
        }));
        faults.add(new Fault("reshard", NONE, context -> {
            reshard(context, 0);
            reshard(context, 0);
        }));
        // New requests for a name have to wait while its keys are on two nodes. Renewals do not.
        faults.add(new Fault("reshard slowly", OUTAGE, context -> reshard(context, 1500)));
        return faults;
    }

    @Override
    RedisServer masterOf(TargetLock target) {
        return cluster.masterOf(target.lockName());
    }

    @Override
    List<RedisServer> replicasOf(RedisServer master) {
        return cluster.replicasOf(master);
    }

    @Override
    void promote(TargetLock target) {
        cluster.takeOver(target.lockName());
    }

    private void reshard(FaultContext context, int stepMillis) throws InterruptedException {
        TargetLock target = context.pick(List.of(TargetLock.values()));
        RedisServer source = masterOf(target);
        List<RedisServer> others =
                cluster.masters().stream().filter(node -> !node.equals(source)).toList();
        SlotMigration migration = cluster.beginMigration(target.lockName(), context.pick(others));
        for (String key : migration.keysLeft()) {
            context.pause(0, stepMillis);
            migration.moveKey(key);
        }
        context.pause(0, stepMillis);
        migration.finish();
        refreshMasters();
    }
}
