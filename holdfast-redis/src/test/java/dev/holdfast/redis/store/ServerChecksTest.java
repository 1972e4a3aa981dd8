package dev.holdfast.redis.store;

import static dev.holdfast.spi.DiagnosableStore.Finding.Level.OK;
import static dev.holdfast.spi.DiagnosableStore.Finding.Level.PROBLEM;
import static dev.holdfast.spi.DiagnosableStore.Finding.Level.UNKNOWN;
import static dev.holdfast.spi.DiagnosableStore.Finding.Level.WARNING;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.Holdfast;
import dev.holdfast.engine.client.Client;
import dev.holdfast.redis.topology.Acl;
import dev.holdfast.spi.DiagnosableStore;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.DiagnosableStore.Finding.Level;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServerChecksTest {

    @Test
    void aDurableServerIsWellUntilItsSettingsChange() {
        try (RedisServer redis = RedisServer.start("--appendonly", "yes", "--appendfsync", "always")) {
            assertThat(examine(redis.uri()))
                    .isEqualTo(Map.of(
                            "permissions", OK, "version", OK, "eviction", OK, "persistence", OK, "replicas", OK));

            redis.command("CONFIG", "SET", "no-appendfsync-on-rewrite", "yes");
            assertThat(examine(redis.uri())).containsEntry("persistence", WARNING);

            redis.command("CONFIG", "SET", "no-appendfsync-on-rewrite", "no");
            redis.command("CONFIG", "SET", "appendfsync", "everysec");
            redis.command("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
            assertThat(examine(redis.uri())).containsEntry("eviction", WARNING).containsEntry("persistence", WARNING);

            redis.command("CONFIG", "SET", "appendonly", "no");
            redis.command("CONFIG", "SET", "maxmemory", "100mb");
            assertThat(examine(redis.uri())).containsEntry("eviction", PROBLEM).containsEntry("persistence", WARNING);
        }
    }

    @Test
    void whatIsForbiddenIsUnknownAndNotAFailure() {
        try (RedisServer redis = RedisServer.start("--appendonly", "yes")) {
            String uri = redis.uri().replace("://", "://app:pw@");
            Acl.setUser(redis, "on >pw ~* &* +@all -config");
            assertThat(examine(uri)).containsEntry("persistence", UNKNOWN).containsEntry("eviction", OK);

            redis.command("ACL", "SETUSER", "app", "-info", "-publish");
            assertThat(examine(uri)).isEqualTo(Map.of("permissions", WARNING, "settings", UNKNOWN));
        }
    }

    @Test
    void replicasAreHeldAgainstWhatTheUriAsksFor() {
        try (RedisServer master = RedisServer.start("--repl-diskless-sync-delay", "0");
                RedisServer replica = RedisServer.start("--replicaof", "127.0.0.1", Integer.toString(master.port()))) {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(examine(master.uri())).containsEntry("replicas", WARNING));

            assertThat(examine(master.uri() + "?replicas=1")).containsEntry("replicas", OK);
            assertThat(examine(master.uri() + "?replicas=2")).containsEntry("replicas", PROBLEM);
            assertThat(new ServerChecks(String.valueOf(replica.command("INFO")))
                            .replicas(0)
                            .level())
                    .isEqualTo(PROBLEM);
        }
    }

    @Test
    void judgesStatesThatAreHardToStage() {
        assertThat(new ServerChecks("redis_version:5.0.14\r\n").version().level())
                .isEqualTo(PROBLEM);
        assertThat(new ServerChecks("redis_version:6.0.0\r\n").version().level())
                .isEqualTo(OK);
        assertThat(new ServerChecks("redis_version:10.0.1\r\n").version().level())
                .isEqualTo(OK);
        assertThat(new ServerChecks("redis_version:7.2.4\r\nvalkey_version:8.1.0")
                        .version()
                        .text())
                .isEqualTo("Valkey 8.1.0.");
        assertThat(new ServerChecks("aof_enabled:1\r\naof_last_write_status:err")
                        .persistence("always", false)
                        .level())
                .isEqualTo(PROBLEM);
        assertThat(new ServerChecks("used_memory:950\r\nmaxmemory:1000\r\nmaxmemory_policy:noeviction")
                        .eviction()
                        .level())
                .isEqualTo(WARNING);

        ServerChecks proxy = new ServerChecks("");
        assertThat(List.of(proxy.version(), proxy.eviction(), proxy.persistence("", false), proxy.replicas(0)))
                .extracting(Finding::level)
                .containsOnly(UNKNOWN);
    }

    private static Map<String, Level> examine(String uri) {
        try (Holdfast holdfast = Holdfast.connect(uri)) {
            List<Finding> findings = ((DiagnosableStore)
                            ((Client) holdfast).connectedStore().orElseThrow())
                    .examine()
                    .join();
            assertThat(findings).allMatch(finding -> finding.fix().isEmpty() == (finding.level() == OK));
            return findings.stream().collect(toMap(Finding::topic, Finding::level));
        }
    }
}
