package dev.holdfast.torture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Partitions.Member;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import dev.holdfast.testkit.zookeeper.ZooKeeperEnsemble;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Prints what 1,024 partitions on 20 clients with the default lease cost a server at rest, by its own counters, and how
 * long a join and a leave take. It needs over a minute for each store, and runs only with {@code -Dholdfast.cost=true}.
 */
@EnabledIfSystemProperty(named = "holdfast.cost", matches = "true")
@Execution(ExecutionMode.SAME_THREAD)
@Timeout(400)
class PartitionCostTest {
    private static final int COUNT = 1024;
    private static final int MEMBERS = 20;
    private static final Duration AT_REST = Duration.ofSeconds(60);

    private final List<Holdfast> clients = new ArrayList<>();
    private final List<Member> members = new ArrayList<>();

    @Test
    void onRedis() throws Exception {
        try (RedisServer redis = RedisServer.start()) {
            measure("Redis", redis.uri(), () -> {
                String info = String.valueOf(redis.command("INFO", "all"));
                return Map.of(
                        "script calls", number(info, "cmdstat_evalsha:calls="),
                        "microseconds in scripts", number(info, "cmdstat_evalsha:calls=\\d+,usec="),
                        "commands, with those in scripts", number(info, "total_commands_processed:"),
                        "bytes in", number(info, "total_net_input_bytes:"),
                        "bytes out", number(info, "total_net_output_bytes:"));
            });
        }
    }

    @Test
    void onPostgres() throws Exception {
        SqlDatabase database = SqlProduct.POSTGRESQL.newDatabase();
        String statistic = "SELECT %s FROM pg_stat_database WHERE datname = current_database()";
        measure(
                "PostgreSQL",
                database.url(),
                () -> Map.of(
                        "transactions", database.number(statistic.formatted("xact_commit")),
                        "rows updated", database.number(statistic.formatted("tup_updated")),
                        "bytes of WAL", database.number("SELECT (pg_current_wal_lsn() - '0/0')::bigint")));
    }

    @Test
    void onZooKeeper() throws Exception {
        try (ZooKeeperEnsemble ensemble = ZooKeeperEnsemble.start(1)) {
            measure("ZooKeeper", ensemble.uri(), () -> {
                String status = statusOf(ensemble.port(0));
                return Map.of("requests", number(status, "Received: "), "writes", number(status, "Zxid: "));
            });
        }
    }

    private void measure(String store, String uri, Callable<Map<String, Long>> counters) throws Exception {
        try {
            for (int i = 0; i < MEMBERS; i++) {
                clients.add(Holdfast.connect(uri));
            }
            clients.forEach(
                    client -> members.add(client.getPartitions("outbox", COUNT).join()));
            awaitBalance(store + ", all join");
            members.remove(3).close();
            awaitBalance(store + ", one leaves");
            members.add(clients.get(3).getPartitions("outbox", COUNT).join());
            awaitBalance(store + ", one joins");
            // PostgreSQL's counters lag by up to this.
            Thread.sleep(11_000);

            List<Set<Integer>> owned = members.stream().map(Member::owned).toList();
            Map<String, Long> before = counters.call();
            Thread.sleep(AT_REST.toMillis());
            new TreeMap<>(counters.call())
                    .forEach((what, after) -> System.out.printf(
                            "%s at rest: %.1f %s a second%n",
                            store, (double) (after - before.get(what)) / AT_REST.toSeconds(), what));
            assertThat(members.stream().map(Member::owned).toList()).isEqualTo(owned);
        } finally {
            members.forEach(Member::close);
            clients.forEach(Holdfast::close);
        }
    }

    private void awaitBalance(String change) throws InterruptedException {
        long start = System.nanoTime();
        while (!isBalanced()) {
            Thread.sleep(50);
        }
        System.out.printf("%s: in balance after %.1f s%n", change, (System.nanoTime() - start) / 1e9);
    }

    private boolean isBalanced() {
        var counts = members.stream().mapToInt(member -> member.owned().size()).summaryStatistics();
        return counts.getSum() == COUNT && counts.getMax() - counts.getMin() <= 1;
    }

    private static String statusOf(int port) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream().write("srvr".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private static long number(String text, String label) {
        return Long.decode(Pattern.compile(label + "(\\w+)")
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }
}
