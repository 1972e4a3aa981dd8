package dev.holdfast.torture.deployment;

import static dev.holdfast.torture.history.FaultImpact.NONE;
import static dev.holdfast.torture.history.FaultImpact.OUTAGE;

import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SentinelGroup;
import dev.holdfast.torture.history.TargetLock;
import java.util.ArrayList;
import java.util.List;

/** A master and its replicas under three Sentinels. */
public final class SentinelDeployment extends ReplicatedDeployment {
    private final SentinelGroup group;

    /** Starts the servers. Zero means that clients ask for no acknowledgement. */
    public SentinelDeployment(int acknowledgements) {
        this(
                SentinelGroup.builder()
                        .replicas(Math.max(1, acknowledgements))
                        .partitionable()
                        .start(),
                acknowledgements);
    }

    private SentinelDeployment(SentinelGroup group, int acknowledgements) {
        super(group, acknowledgements);
        this.group = group;
        refreshMasters();
    }

    @Override
    public String describe() {
        return describe("Sentinel");
    }

    @Override
    public ClientNetwork connect() {
        return connect("redis-sentinel", group.sentinels(), "master=" + SentinelGroup.MASTER_NAME);
    }

    @Override
    public List<Fault> faults() {
        List<Fault> faults = new ArrayList<>(super.faults());
        faults.add(onMaster("fail over", OUTAGE, (master, target, context) -> {
            group.failover();
            context.pause(0, 1000);
        }));
        faults.add(onMaster("kill Sentinel", NONE, (master, target, context) -> {
            context.pick(group.sentinels()).stop();
            context.last();
        }));
        return faults;
    }

    @Override
    RedisServer masterOf(TargetLock target) {
        return group.master();
    }

    @Override
    List<RedisServer> replicasOf(RedisServer master) {
        return group.replicas();
    }

    @Override
    void promote(TargetLock target) {
        group.failover();
    }
}
