package dev.holdfast.redis.behaviour;

import dev.holdfast.contract.StoreContract;
import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.testkit.redis.RedisServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class RedisContractTest extends StoreContract {
    private static RedisServer server;

    @BeforeAll
    static void startServer() {
        server = RedisServer.start();
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Override
    protected StoreFixture store() {
        return new RedisFixture(server);
    }
}
