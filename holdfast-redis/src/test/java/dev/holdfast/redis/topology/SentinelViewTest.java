package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.testkit.redis.RedisConnection;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SentinelGroup;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which master a client believes in, when Sentinels are wrong, restricted or behind TLS. */
class SentinelViewTest {

    @Test
    void aSentinelThatMissedTheFailoverIsNotBelieved() {
        try (SentinelGroup behind =
                        SentinelGroup.builder().sentinels(1).replicas(0).start();
                SentinelGroup ahead = SentinelGroup.builder().sentinels(1).start()) {
            RedisServer master = ahead.failover();
            String uri = "redis-sentinel://" + behind.addresses() + "," + ahead.addresses() + "?master=locks";

            try (Holdfast holdfast = Holdfast.connect(uri)) {
                awaitLocksOn(master, holdfast, 0);
                ahead.sentinels().get(0).stop();
                long calls = GroupScenario.scriptCalls(behind.master());

                // An idle client does not reconnect, and after 5 s the last word for its master is old.
                master.command("CLIENT", "KILL", "TYPE", "normal");
                throughout(
                        ofSeconds(7),
                        () -> assertThat(GroupScenario.scriptCalls(behind.master()))
                                .isEqualTo(calls));
                GroupScenario.take(holdfast).close();

                assertThat(GroupScenario.scriptCalls(behind.master())).isEqualTo(calls);
            }
        }
    }

    @Test
    void sentinelsThatCountFromZeroAgainAreFollowedThoughTheOldMasterAnswers() {
        try (SentinelGroup group = SentinelGroup.builder().sentinels(1).start();
                RedisServer next = RedisServer.start()) {
            RedisServer old = group.failover();
            try (Holdfast holdfast = Holdfast.connect(group.uri())) {
                awaitLocksOn(old, holdfast, 0);
                RedisServer sentinel = group.sentinels().get(0);

                sentinel.command("SENTINEL", "REMOVE", "locks");
                sentinel.command("SENTINEL", "MONITOR", "locks", "127.0.0.1", Integer.toString(next.port()), "1");

                awaitLocksOn(next, holdfast, 0);
            }
        }
    }

    @Test
    void aNamedMasterThatIsAReplicaIsNotUsed() {
        try (SentinelGroup group =
                        SentinelGroup.builder().sentinels(1).replicas(0).start();
                RedisServer other = RedisServer.start()) {
            group.master().command("REPLICAOF", "127.0.0.1", Integer.toString(other.port()));

            GroupScenario.fails(group.uri(), StoreUnavailableException.class, "is not a master");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRestrictedUserFollowsAFailoverOverTlsWithOrWithoutAnnouncements(boolean mayListen) {
        try (SentinelGroup group = SentinelGroup.builder().sentinels(1).tls().start()) {
            RedisServer sentinel = group.sentinels().get(0);
            Acl.assumeRedis62(sentinel);
            String rules = Acl.toAddFor("Sentinel, on each Sentinel") + (mayListen ? "" : " -subscribe");
            sentinel.command(("ACL SETUSER watcher on >pw resetchannels " + rules).split(" ", -1));
            String uri = group.uri().replace("?", "/3?") + "&sentinelUser=watcher&sentinelPassword=pw";

            try (Holdfast holdfast = Holdfast.connect(uri)) {
                eventually(() -> assertThat(String.valueOf(sentinel.command("CLIENT", "LIST")))
                        .containsPattern("cmd=(subscribe|ping) user=watcher"));
                awaitLocksOn(group.failover(), holdfast, 3);
            }
            assertThat(sentinel.strings("ACL", "LOG").isEmpty()).isEqualTo(mayListen);
        }
    }

    private static void awaitLocksOn(RedisServer master, Holdfast holdfast, int database) {
        AtomicInteger names = new AtomicInteger();
        try (RedisConnection connection = master.connect()) {
            connection.command("SELECT", Integer.toString(database));
            eventually(() -> {
                String name = "probe" + names.incrementAndGet();
                GroupScenario.take(holdfast, name);
                assertThat(connection.command("EXISTS", GroupFixture.lockKey(name)))
                        .isEqualTo(1L);
            });
        }
    }
}
