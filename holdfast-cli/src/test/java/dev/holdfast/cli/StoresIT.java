package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.redis.RedisCluster;
import dev.holdfast.testkit.redis.RedisServer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The jar beside Java clients, on one server and on a cluster. */
class StoresIT {
    @AutoClose
    private static final RedisServer SERVER = RedisServer.start();

    @AutoClose
    private static final RedisCluster CLUSTER = RedisCluster.start();

    @TempDir
    private Path directory;

    static List<String> stores() {
        return List.of(SERVER.uri(), CLUSTER.uri());
    }

    @ParameterizedTest
    @MethodSource("stores")
    void aShellJobAndAJavaClientTakeTurns(String uri) throws Exception {
        try (Holdfast holdfast = Holdfast.connect(uri);
                Shell shell = new Shell(directory, uri)) {
            Lease before = holdfast.getMutex("report").acquire();
            Shell.Job job =
                    shell.start("holdfast run report --wait 2m -- sh -c 'echo $HOLDFAST_TOKEN > token; read line'");
            Shell.until(() -> !holdfast.admin().inspect("report").waiters().isEmpty());
            assertThat(directory.resolve("token")).doesNotExist();

            before.close();
            long token = Long.parseLong(shell.awaitFile("token"));
            assertThat(holdfast.getLock("report").tryLock()).isFalse();
            assertThat(holdfast.getMutex("report").holder().orElseThrow().clientName())
                    .contains("run:sh");

            CompletableFuture<Lease> after = holdfast.getMutex("report").acquireAsync();
            job.type("done\n");
            job.result().quiet(0);
            assertThat(token).isStrictlyBetween(before.token(), after.get().token());
        }
    }

    @ParameterizedTest
    @MethodSource("stores")
    void aDeadlockBetweenTwoJvmsIsNamedAndBroken(String uri) throws Exception {
        try (ChildJvm kant = ChildJvm.start(Diner.class, uri, "kant", "fork", "knife");
                ChildJvm hume = ChildJvm.start(Diner.class, uri, "hume", "knife", "fork");
                Shell shell = new Shell(directory, uri)) {
            kant.awaitLine("holding");
            hume.awaitLine("holding");
            kant.send("go");
            hume.send("go");
            Shell.until(() -> Result.of(uri, "deadlocks", "--json")
                            .json()
                            .findValues("holds")
                            .size()
                    == 2);

            assertThat(shell.run("holdfast deadlocks").quiet(1).out())
                    .contains("Deadlock 1 of 1")
                    .containsPattern(kant.pid() + " +kant +fork +\\S+ +knife ")
                    .containsPattern(hume.pid() + " +hume +knife +\\S+ +fork ");

            assertThat(Result.of(uri, "deadlocks", "--json")
                            .json()
                            .at("/0/links/0")
                            .fieldNames())
                    .toIterable()
                    .contains("clientName", "holds", "leaseId", "waitsFor");

            JsonNode fork = Result.of(uri, "inspect", "fork", "--json").json();
            shell.run("holdfast revoke fork " + fork.at("/holders/0/leaseId").textValue())
                    .quiet(0);
            hume.awaitLine("both");
        }
    }

    @Test
    void listAndDoctorCoverEveryShard() throws Exception {
        List<String> names = IntStream.range(0, 50).mapToObj(i -> "shard:" + i).toList();
        RedisServer cache = CLUSTER.masters().get(1);
        cache.command("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
        try (Holdfast holdfast = Holdfast.connect(CLUSTER.uri());
                Shell shell = new Shell(directory, CLUSTER.uri())) {
            for (String name : names) {
                holdfast.getMutex(name).acquire();
            }

            assertThat(shell.run("holdfast list 'shard:*' --json")
                            .quiet(0)
                            .json()
                            .findValuesAsText("name"))
                    .containsExactlyInAnyOrderElementsOf(names);
            assertThat(shell.run("holdfast doctor").quiet(0).out())
                    .containsPattern("eviction +warning +127.0.0.1:" + cache.port() + ": .*allkeys-lru")
                    .containsOnlyOnce("\nversion ");
        }
    }
}
