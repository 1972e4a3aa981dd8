package dev.holdfast.spring.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.testkit.redis.RedisServer;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A whole application, with every auto-configuration and no {@code holdfast.*} property, seen over HTTP. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WebApplicationTest {
    private static final HttpClient http = HttpClient.newHttpClient();
    private static RedisServer redis;
    private static ConfigurableApplicationContext context;
    private static Holdfast holdfast;
    private static String root;

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        context = SpringApplication.run(
                Shop.class,
                "--spring.application.name=shop",
                "--spring.data.redis.url=" + redis.uri(),
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--server.shutdown=graceful",
                "--spring.autoconfigure.exclude="
                        + "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration",
                "--spring.data.jpa.repositories.enabled=false",
                "--management.endpoint.health.show-components=always",
                "--management.endpoints.web.exposure.include=health,metrics,holdfast");
        holdfast = context.getBean(Holdfast.class);
        root = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
    }

    @AfterAll
    static void stop() {
        try (RedisServer server = redis) {
            context.close();
        }
    }

    @Test
    void bootsOwnBeansAreStillThere() {
        assertThat(context.getBeanDefinitionNames())
                .contains("redisConnectionFactory", "stringRedisTemplate", "applicationTaskExecutor");
    }

    @Test
    void healthHasAComponent() {
        assertThat(get("/actuator/health/holdfast").body()).isEqualTo("{\"status\":\"UP\"}");
    }

    @Test
    void aWaitIsMeteredAndIsAChildOfItsRequest() throws Exception {
        assertThat(get("/buy").body()).isEqualTo("sold");

        assertThat(context.getBean(Shop.class).parent.get(30, SECONDS)).isEqualTo("http.server.requests");
        assertThat(get("/actuator/metrics/holdfast.wait?tag=group:stock&tag=outcome:granted")
                        .body())
                .contains("{\"statistic\":\"COUNT\",\"value\":1.0}");
        assertThat(get("/actuator/metrics").body()).contains("\"holdfast.acquire\"");
    }

    @Test
    void theEndpointShowsHoldersAndWaitersOfAnyName() throws Exception {
        String name = "a/b?<i>\"&é";
        try (Holdfast other =
                        Holdfast.builder().uri(redis.uri()).clientName("other").build();
                Lease lease = holdfast.getMutex(name).acquire()) {
            CompletableFuture<Lease> waiter = other.getMutex(name).acquireAsync();

            await().untilAsserted(() -> {
                Map<?, ?> lock = first(json("/actuator/holdfast?name=" + URLEncoder.encode(name, UTF_8)), "locks");
                assertThat(lock.get("name")).isEqualTo(name);
                assertThat(first(lock, "holders").get("clientName")).isEqualTo("shop");
                assertThat(first(lock, "holders").get("token")).isEqualTo(Long.toString(lease.token()));
                assertThat(first(lock, "waiters").get("clientName")).isEqualTo("other");
            });
            waiter.cancel(false);
        }
    }

    /** The command holds its JSON to the same example. */
    @Test
    void aLockHasTheFieldsOfTheManualsExample() throws Exception {
        String page = Files.readString(Path.of("../docs/operations.md"));
        Map<?, ?> example = JsonParserFactory.getJsonParser()
                .parseMap(page.split("```json", -1)[1].split("```", -1)[0]);
        try (Lease lease = holdfast.getSemaphore("pool", 1).acquire()) {
            CompletableFuture<Lease> waiter = holdfast.getSemaphore("pool", 1).acquireAsync();

            await().untilAsserted(() -> {
                Map<?, ?> lock = first(json("/actuator/holdfast?name=pool"), "locks");
                assertThat(lock.keySet()).isEqualTo(example.keySet());
                for (String list : List.of("holders", "waiters")) {
                    assertThat(first(lock, list).keySet())
                            .isEqualTo(first(example, list).keySet());
                }
            });
            waiter.cancel(false);
        }
        assertThat(get("/actuator/holdfast?name=free").body())
                .isEqualTo("{\"locks\":[{\"name\":\"free\",\"holders\":[],\"waiters\":[]}]}");
    }

    @Test
    void theEndpointIsPaged() {
        // More than one step of the search can find.
        List<CompletableFuture<Lease>> leases = IntStream.rangeClosed(0, 1200)
                .mapToObj(i ->
                        holdfast.getMutex((i == 0 ? "other:" : "page:") + i).acquireAsync())
                .toList();
        leases.forEach(CompletableFuture::join);
        Set<Object> names = new HashSet<>();
        int pages = 0;

        for (Object cursor = ""; cursor != null; pages++) {
            Map<String, Object> page = json(
                    "/actuator/holdfast?pattern=page:*&limit=100&cursor=" + URLEncoder.encode((String) cursor, UTF_8));
            ((List<?>) page.get("locks")).forEach(lock -> names.add(((Map<?, ?>) lock).get("name")));
            cursor = page.get("next");
        }

        assertThat(names).hasSize(1200);
        assertThat(pages).isGreaterThan(1);
        assertThat(first(json("/actuator/holdfast"), "locks").get("mode")).isEqualTo("exclusive");
        leases.stream().map(lease -> lease.join().closeAsync()).toList().forEach(CompletableFuture::join);
    }

    @Test
    void withoutAHistoryTheEndpointRanksThisInstancesWaits() throws Exception {
        try (Lease lease = holdfast.getMutex("hot").acquire()) {
            assertThat(holdfast.getMutex(lease.name()).tryAcquire()).isEmpty();
        }

        Map<String, Object> contention = json("/actuator/holdfast/contention?name=hot&since=10m");
        assertThat(contention).containsEntry("source", "instance");
        assertThat(first(contention, "mostWaiting").get("notGranted")).hasToString("1");
        assertThat(json("/actuator/holdfast/history?at=2026-03-01T02:14:00+01:00"))
                .containsEntry("holds", List.of())
                .doesNotContainKey("keptSince");
        assertThat(get("/actuator/holdfast/other").statusCode()).isEqualTo(404);
        for (String query : List.of("history?since=x", "history?at=x", "history?limit=0", "contention?since=-1h")) {
            assertThat(get("/actuator/holdfast/" + query).statusCode())
                    .as(query)
                    .isEqualTo(400);
        }
    }

    @Test
    void theEndpointRefusesBadInputAndEveryWrite() {
        for (String query : List.of("limit=0", "limit=1001", "limit=x", "name=%20", "name=a&pattern=b", "cursor=x")) {
            assertThat(get("/actuator/holdfast?" + query).statusCode())
                    .as(query)
                    .isEqualTo(400);
        }
        for (String method : List.of("POST", "DELETE")) {
            assertThat(send(method, "/actuator/holdfast").join().statusCode()).isEqualTo(405);
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aRequestThatIsUnderWayAtShutdownCanStillTakeALock() throws Exception {
        Shop shop = context.getBean(Shop.class);
        CompletableFuture<HttpResponse<String>> response = send("GET", "/slow");
        shop.arrived.await();

        Thread closer = ShutdownTest.closeUntilItWaits(context);
        shop.go.countDown();

        assertThat(response.get(30, SECONDS).body()).isEqualTo("sold");
        closer.join();
    }

    private static Map<?, ?> first(Map<?, ?> json, String list) {
        assertThat((List<?>) json.get(list)).isNotEmpty();
        return (Map<?, ?>) ((List<?>) json.get(list)).get(0);
    }

    private static Map<String, Object> json(String path) {
        return JsonParserFactory.getJsonParser().parseMap(get(path).body());
    }

    private static HttpResponse<String> get(String path) {
        return send("GET", path).join();
    }

    private static CompletableFuture<HttpResponse<String>> send(String method, String path) {
        return http.sendAsync(
                HttpRequest.newBuilder(URI.create(root + path))
                        .method(method, HttpRequest.BodyPublishers.noBody())
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @EnableAutoConfiguration
    @RestController
    static class Shop implements ObservationHandler<Observation.Context> {
        final CompletableFuture<String> parent = new CompletableFuture<>();
        final CountDownLatch arrived = new CountDownLatch(1);
        final CountDownLatch go = new CountDownLatch(1);
        private final ObjectProvider<Holdfast> locks;

        Shop(ObjectProvider<Holdfast> locks) {
            this.locks = locks;
        }

        @Bean
        static HoldfastBuilderCustomizer ownServersOnly() {
            return new OwnServersOnly();
        }

        @GetMapping("/buy")
        String buy() throws InterruptedException {
            try (Lease lease = locks.getObject().getMutex("stock:1").acquire()) {
                return "sold";
            }
        }

        @GetMapping("/slow")
        String slow() throws InterruptedException {
            arrived.countDown();
            go.await();
            return buy();
        }

        @Override
        public boolean supportsContext(Observation.Context observed) {
            return "holdfast.acquire".equals(observed.getName());
        }

        @Override
        public void onStop(Observation.Context observed) {
            if (observed.getParentObservation() != null) {
                parent.complete(observed.getParentObservation().getContextView().getName());
            }
        }
    }
}
