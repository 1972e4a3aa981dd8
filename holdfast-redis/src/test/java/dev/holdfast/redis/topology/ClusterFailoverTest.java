package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.testkit.redis.RedisCluster;
import dev.holdfast.testkit.redis.RedisServer;
import org.junit.jupiter.api.Test;

class ClusterFailoverTest extends FailoverScenario<RedisCluster> {

    @Override
    RedisCluster start() {
        return RedisCluster.builder().replicas(1).password("pw-of-all").start();
    }

    @Override
    void promoteReplica() {
        group.takeOver(NAME);
    }

    @Override
    void replaceDeadMaster() {
        group.awaitMasterOtherThan(group.killMasterOf(NAME), NAME);
    }

    @Override
    String extraRules() {
        return Acl.toAddFor("Cluster");
    }

    @Test
    void aFrozenMasterIsLeftForItsReplica() {
        Lease lease = take(withLongLease());
        RedisServer old = group.masterOf(NAME);
        RedisServer replica = group.replicasOf(old).get(0);
        awaitReplication();

        old.freeze();
        replica.command("CLUSTER", "FAILOVER", "TAKEOVER");

        long calls = scriptCalls(replica);
        eventually(() -> assertThat(scriptCalls(replica)).isGreaterThan(calls));
        awaitRenewal(lease);
        lease.close();
    }
}
