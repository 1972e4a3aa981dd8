package dev.holdfast.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.Holdfast;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.redis.RedisServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

@Timeout(value = 5, unit = TimeUnit.MINUTES)
class ShopTest {
    private static final Duration WAIT_LIMIT = Duration.ofMinutes(3);
    private static final int SOLD = 201;
    private static final int OVERTAKEN = 500;
    private static final int DUPLICATE = 409;
    private static final int SOLD_OUT = 410;
    private static final int NO_REPLY = 0;

    private static Database database;
    private static JdbcTemplate jdbc;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @BeforeAll
    static void startDatabase() throws SQLException {
        database = new Database(0);
        jdbc = on(Database.connect());
    }

    @BeforeEach
    void restock() {
        jdbc.execute("truncate table orders restart identity; update stock set remaining = 100");
    }

    @AfterAll
    static void stopDatabase() throws SQLException {
        database.close();
    }

    @Test
    void threeInstancesSellEachItemOnceWhileOneIsKilledAndRefuseDuplicates() throws Exception {
        try (RedisServer redis = RedisServer.start();
                Holdfast observer = Holdfast.connect(redis.uri());
                ChildJvm a = ChildJvm.start(Shop.class, settings(redis.uri()));
                ChildJvm b = ChildJvm.start(Shop.class, settings(redis.uri()));
                ChildJvm c = ChildJvm.start(Shop.class, settings(redis.uri()));
                Connection obstacle = Database.connect()) {
            List<ChildJvm> instances = List.of(a, b, c);
            List<Integer> ports = List.of(portOf(a), portOf(b), portOf(c));

            // An uncommitted row with its id stops the 31st sale half way: lock held, stock lowered, no order yet.
            obstacle.setAutoCommit(false);
            on(obstacle).update("insert into orders values (31, 'obstacle', 0)");
            List<CompletableFuture<Reply>> requests = buy(ports);
            await().atMost(WAIT_LIMIT).until(() -> itemsSold().size() == 30 && aSaleIsStuck());
            long holder = observer.getLock("stock:ticket")
                    .holder()
                    .orElseThrow()
                    .pid()
                    .orElseThrow();
            int victim = instances.stream().map(ChildJvm::pid).toList().indexOf(holder);
            instances.get(victim).kill();
            obstacle.rollback();
            List<Reply> replies = requests.stream().map(CompletableFuture::join).toList();

            assertThat(itemsSold())
                    .isEqualTo(IntStream.rangeClosed(1, 100).boxed().toList());
            assertThat(jdbc.queryForObject("select remaining from stock", Integer.class))
                    .isZero();
            assertThat(replies.stream().filter(reply -> reply.status == SOLD).map(Reply::body))
                    .doesNotHaveDuplicates()
                    .hasSizeBetween(70, 100);
            assertThat(replies.stream().filter(reply -> reply.status != SOLD && reply.status != SOLD_OUT))
                    .as("only the killed instance fails, and the fence never has to stand in for the lock")
                    .isNotEmpty()
                    .allMatch(reply -> reply.status == NO_REPLY && reply.port == ports.get(victim));

            restock();
            List<Integer> alive = ports.stream()
                    .filter(port -> !port.equals(ports.get(victim)))
                    .toList();
            String key = UUID.randomUUID().toString();
            assertThat(buy(alive, 50, request -> request.header("Idempotency-Key", key)).stream()
                            .map(reply -> reply.join().status))
                    .containsOnly(SOLD, DUPLICATE)
                    .containsOnlyOnce(SOLD);
            assertThat(itemsSold()).hasSize(1);
        }
    }

    /** The control for the test above: it shows that the same load exposes locks that do not exclude. */
    @Test
    void withoutASharedLockTheFenceHasToTurnSalesAway() {
        try (ConfigurableApplicationContext a = SpringApplication.run(Shop.class, settings("memory:a"));
                ConfigurableApplicationContext b = SpringApplication.run(Shop.class, settings("memory:b"))) {
            List<Reply> replies = buy(List.of(portOf(a), portOf(b))).stream()
                    .map(CompletableFuture::join)
                    .toList();

            assertThat(replies).anyMatch(reply -> reply.status == OVERTAKEN);
            assertThat(itemsSold()).isNotEmpty().doesNotHaveDuplicates();
        }
    }

    private List<CompletableFuture<Reply>> buy(List<Integer> ports) {
        return buy(ports, 300, request -> request);
    }

    /** Sends so many requests at once, to each instance in turn. */
    private List<CompletableFuture<Reply>> buy(
            List<Integer> ports, int count, UnaryOperator<HttpRequest.Builder> headers) {
        List<CompletableFuture<Reply>> requests = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int port = ports.get(i % ports.size());
            HttpRequest request = headers.apply(
                            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/orders/ticket")))
                    .POST(HttpRequest.BodyPublishers.noBody())
                    .build();
            requests.add(http.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                    .thenApply(response -> new Reply(port, response.statusCode(), response.body()))
                    .exceptionally(failure -> new Reply(port, NO_REPLY, failure.toString())));
        }
        return requests;
    }

    private static String[] settings(String store) {
        return new String[] {
            "--holdfast.uri=" + store,
            "--shop.database-port=" + database.port(),
            "--shop.wait=3m",
            "--server.port=0",
            "--server.tomcat.accept-count=300"
        };
    }

    private static int portOf(ChildJvm instance) throws InterruptedException {
        String line = instance.awaitLine(text -> text.contains("Tomcat started on port"), WAIT_LIMIT);
        return Integer.parseInt(line.replaceAll(".* on port (\\d+).*", "$1"));
    }

    private static int portOf(ConfigurableApplicationContext instance) {
        return instance.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    private static List<Integer> itemsSold() {
        return jdbc.queryForList("select item from orders order by item", Integer.class);
    }

    private static boolean aSaleIsStuck() {
        return jdbc.queryForObject("select count(blocker_id) > 0 from information_schema.sessions", Boolean.class);
    }

    private static JdbcTemplate on(Connection connection) {
        return new JdbcTemplate(new SingleConnectionDataSource(connection, true));
    }

    private record Reply(int port, int status, String body) {}
}
