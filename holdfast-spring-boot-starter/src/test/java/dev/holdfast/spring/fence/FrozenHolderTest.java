package dev.holdfast.spring.fence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.contract.support.Waits;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two processes sell through JPA, and one is frozen with SIGSTOP past its lease. */
@Timeout(300)
class FrozenHolderTest {
    private static final Duration LEASE = Duration.ofSeconds(2);
    private static final int STOCK = 100;

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    private SqlDatabase database;

    @ParameterizedTest
    @EnumSource
    void noUpdateIsLostWhereverItIsFrozenAndASlowHolderCommits(SqlProduct product) throws InterruptedException {
        restock(product);
        try (ChildJvm frozen = start(true);
                ChildJvm other = start(true)) {
            awaitStart(frozen, other);
            for (String point : List.of("before the read", "after the read", "during the flush", "after the flush")) {
                long sales = database.number("SELECT COUNT(*) FROM sale");

                assertThat(sellPast(frozen, point, other))
                        .as(point + frozen.transcript())
                        .isEqualTo("result LeaseLostException");

                assertThat(database.number("SELECT COUNT(*) FROM sale"))
                        .as(point)
                        .isEqualTo(sales + 1);
                assertThat(lostUpdates()).as(point).isZero();
            }

            frozen.send("after the read");
            frozen.awaitLine("stopped");
            other.send("nowhere");
            Waits.throughout(
                    LEASE.multipliedBy(4), () -> assertThat(frozen.isAlive()).isTrue());
            frozen.send("go on");

            assertThat(frozen.awaitLine("result")).as(frozen.transcript()).isEqualTo("result sold");
            assertThat(other.awaitLine("result")).isEqualTo("result sold");
            assertThat(lostUpdates()).isZero();
        }
    }

    @Test
    void withTheFenceOffAnUpdateIsLost() throws InterruptedException {
        restock(SqlProduct.POSTGRESQL);
        try (ChildJvm frozen = start(false);
                ChildJvm other = start(false)) {
            awaitStart(frozen, other);
            sellPast(frozen, "during the flush", other);

            assertThat(lostUpdates()).isOne();
        }
    }

    /** Has the other sell while the first is frozen at this point, and returns what then became of the first's sale. */
    private static String sellPast(ChildJvm frozen, String point, ChildJvm other) throws InterruptedException {
        frozen.send(point);
        frozen.awaitLine("stopped");
        frozen.freeze();
        other.send("nowhere");
        assertThat(other.awaitLine("result")).as(other.transcript()).isEqualTo("result sold");
        frozen.thaw();
        frozen.send("go on");
        return frozen.awaitLine("result");
    }

    private void restock(SqlProduct product) {
        database = product.newDatabase();
        database.execute(
                "CREATE TABLE item (id INT PRIMARY KEY, remaining INT)",
                "CREATE TABLE sale (id VARCHAR(40) PRIMARY KEY)",
                "INSERT INTO item VALUES (1, " + STOCK + ")");
    }

    private long lostUpdates() {
        return database.number("SELECT remaining + (SELECT COUNT(*) FROM sale) FROM item") - STOCK;
    }

    /** Hibernate can take over a minute to start on a busy machine, which says nothing about the fence. */
    private static void awaitStart(ChildJvm... shops) throws InterruptedException {
        for (ChildJvm shop : shops) {
            shop.awaitLine("ready", Duration.ofMinutes(3));
        }
    }

    private ChildJvm start(boolean fenced) {
        return ChildJvm.start(
                JpaShop.class,
                "url=" + database.url(),
                "holdfast.uri=" + redis.uri(),
                "holdfast.lease-time=" + LEASE,
                "holdfast.fence.enabled=" + fenced);
    }
}
