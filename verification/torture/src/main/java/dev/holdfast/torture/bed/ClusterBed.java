package dev.holdfast.torture.bed;

import static dev.holdfast.torture.history.Harm.NONE;
import static dev.holdfast.torture.history.Harm.OUTAGE;

import dev.holdfast.testkit.RedisCluster;
import dev.holdfast.testkit.RedisServer;
import dev.holdfast.testkit.SlotMigration;
import dev.holdfast.torture.history.Target;
import java.util.ArrayList;
import java.util.List;

/** A cluster of three masters, each with its replicas. A name's keys are in the slot of the bare name. */
public final class ClusterBed extends ReplicatedBed {
    private final RedisCluster cluster;

    /** Starts the servers. Zero means that clients ask for no acknowledgement. */
    public ClusterBed(int acknowledgements) {
        this(
                RedisCluster.builder()
                        .replicas(Math.max(1, acknowledgements))
                        .partitionable()
                        .start(),
                acknowledgements);
    }

    private ClusterBed(RedisCluster cluster, int acknowledgements) {
        super(cluster, acknowledgements);
        this.cluster = cluster;
        refreshMasters();
    }

    @Override
    public String describe() {
        return describe("Cluster");
    }

    @Override
    public Network connect() {
        return connect("redis-cluster", cluster.nodes());
    }

    @Override
    public List<Fault> faults() {
        List<Fault> faults = new ArrayList<>(super.faults());
        // The master waits for its replica to catch up, so nothing is lost in any mode.
        faults.add(new Fault("fail over", OUTAGE, blow -> {
            cluster.failover(blow.pick(List.of(Target.values())).lockName());
            cluster.heal();
            refreshMasters();
        }));
        faults.add(new Fault("reshard", NONE, blow -> {
            reshard(blow, 0);
            reshard(blow, 0);
        }));
        // New requests for a name have to wait while its keys are on two nodes. Renewals do not.
        faults.add(new Fault("reshard slowly", OUTAGE, blow -> reshard(blow, 1500)));
        return faults;
    }

    @Override
    RedisServer masterOf(Target target) {
        return cluster.masterOf(target.lockName());
    }

    @Override
    List<RedisServer> replicasOf(RedisServer master) {
        return cluster.replicasOf(master);
    }

    @Override
    void promote(Target target) {
        cluster.takeOver(target.lockName());
    }

    private void reshard(Blow blow, int stepMillis) throws InterruptedException {
        Target target = blow.pick(List.of(Target.values()));
        RedisServer source = masterOf(target);
        List<RedisServer> others =
                cluster.masters().stream().filter(node -> !node.equals(source)).toList();
        SlotMigration migration = cluster.beginMigration(target.lockName(), blow.pick(others));
        for (String key : migration.keysLeft()) {
            blow.pause(0, stepMillis);
            migration.moveKey(key);
        }
        blow.pause(0, stepMillis);
        migration.finish();
        refreshMasters();
    }
}
