package dev.holdfast.redis.topology;

import dev.holdfast.contract.StoreContract;
import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.testkit.redis.RedisCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class ClusterContractTest extends StoreContract {
    private static RedisCluster cluster;

    @BeforeAll
    static void startCluster() {
        cluster = RedisCluster.start();
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @Override
    protected StoreFixture store() {
        return new GroupFixture(cluster);
    }
}
