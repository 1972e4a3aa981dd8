package dev.holdfast.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.testkit.redis.RedisCluster;
import dev.holdfast.testkit.redis.RedisGroup;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SentinelGroup;
import java.util.List;

/** Sentinel's servers or a cluster, as the tests see them from behind the clients' backs. */
record GroupFixture(RedisGroup group) implements StoreFixture {

    static String lockKey(String name) {
        return "holdfast:lock:{" + name + "}";
    }

    static String with(String uri, String parameters) {
        return uri + (uri.contains("?") ? "&" : "?") + parameters;
    }

    RedisServer masterOf(String name) {
        return group instanceof RedisCluster cluster ? cluster.masterOf(name) : ((SentinelGroup) group).master();
    }

    @Override
    public String uri() {
        return group.uri();
    }

    @Override
    public boolean isStoreThread(String threadName) {
        return threadName.startsWith("lettuce-");
    }

    @Override
    public void delete(String name) {
        assertThat(masterOf(name).integer("DEL", lockKey(name)))
                .as("keys deleted")
                .isOne();
    }

    @Override
    public List<String> lockResidue() {
        return group.keys().stream()
                .filter(key -> !key.startsWith("holdfast:token") && !key.equals("holdfast:history"))
                .toList();
    }

    /** Redis 6.2 lists the connection that MIGRATE keeps as one that has sent nothing. Ours all have. */
    @Override
    public List<String> clientResidue() {
        return group.clients().stream()
                .filter(line -> !line.contains(" cmd=NULL "))
                .toList();
    }
}
