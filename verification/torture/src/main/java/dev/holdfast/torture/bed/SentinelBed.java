package dev.holdfast.torture.bed;

import static dev.holdfast.torture.history.Harm.NONE;
import static dev.holdfast.torture.history.Harm.OUTAGE;

import dev.holdfast.testkit.RedisServer;
import dev.holdfast.testkit.SentinelGroup;
import dev.holdfast.torture.history.Target;
import java.util.ArrayList;
import java.util.List;

/** A master and its replicas under three Sentinels. */
public final class SentinelBed extends ReplicatedBed {
    private final SentinelGroup group;

    /** Starts the servers. Zero means that clients ask for no acknowledgement. */
    public SentinelBed(int acknowledgements) {
        this(
                SentinelGroup.builder()
                        .replicas(Math.max(1, acknowledgements))
                        .partitionable()
                        .start(),
                acknowledgements);
    }

    private SentinelBed(SentinelGroup group, int acknowledgements) {
        super(group, acknowledgements);
        this.group = group;
        refreshMasters();
    }

    @Override
    public String describe() {
        return describe("Sentinel");
    }

    @Override
    public Network connect() {
        return connect("redis-sentinel", group.sentinels(), "master=" + SentinelGroup.MASTER_NAME);
    }

    @Override
    public List<Fault> faults() {
        List<Fault> faults = new ArrayList<>(super.faults());
        faults.add(onMaster("fail over", OUTAGE, (master, target, blow) -> {
            group.failover();
            blow.pause(0, 1000);
        }));
        faults.add(onMaster("kill Sentinel", NONE, (master, target, blow) -> {
            blow.pick(group.sentinels()).stop();
            blow.last();
        }));
        return faults;
    }

    @Override
    RedisServer masterOf(Target target) {
        return group.master();
    }

    @Override
    List<RedisServer> replicasOf(RedisServer master) {
        return group.replicas();
    }

    @Override
    void promote(Target target) {
        group.failover();
    }
}
