package dev.holdfast.redis.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.testkit.redis.RedisServer;
import java.util.List;

/** One Redis server, as the tests see it from behind the clients' backs. */
record RedisFixture(RedisServer server) implements StoreFixture {
    static final String TOKEN_COUNTER = "holdfast:token";

    static String lockKey(String name) {
        return "holdfast:lock:{" + name + "}";
    }

    static String queueKey(String name) {
        return "holdfast:queue:{" + name + "}";
    }

    @Override
    public String uri() {
        return server.uri();
    }

    @Override
    public boolean isStoreThread(String threadName) {
        return threadName.startsWith("lettuce-");
    }

    @Override
    public void delete(String name) {
        assertThat(server.integer("DEL", lockKey(name))).as("keys deleted").isOne();
    }

    @Override
    public List<String> lockResidue() {
        return server.keys().stream()
                .filter(key -> !key.equals(TOKEN_COUNTER) && !key.equals("holdfast:history"))
                .toList();
    }

    /** Every connection but the one that asks. A subscription cannot outlive its connection. */
    @Override
    public List<String> clientResidue() {
        return String.valueOf(server.command("CLIENT", "LIST"))
                .lines()
                .filter(line -> !line.contains(" cmd=client"))
                .toList();
    }
}
