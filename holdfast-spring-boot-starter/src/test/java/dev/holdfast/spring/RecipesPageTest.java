package dev.holdfast.spring;

import static dev.holdfast.spring.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import dev.holdfast.spring.autoconfigure.HoldfastAutoConfiguration;
import dev.holdfast.spring.autoconfigure.HoldfastFenceAutoConfiguration;
import dev.holdfast.testkit.manual.PageExamples;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.cache.CacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.util.ReflectionUtils;

/** Each recipe is compiled from its page, and does its job as two instances that share a store and a database. */
class RecipesPageTest {
    private static final Path PAGE = Path.of("../docs/recipes.md");
    private static URLClassLoader recipes;

    private final String store = "memory:" + UUID.randomUUID();
    private final App app = new App(store);
    private final List<Holdfast> clients = List.of(app.holdfast, app.other);
    private final DataSource database =
            new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    private final JdbcTemplate jdbc = new JdbcTemplate(database);
    private final CacheManager caches = new ConcurrentMapCacheManager();
    private final List<AnnotationConfigApplicationContext> contexts = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final CompletableFuture<Boolean> mayFinish = new CompletableFuture<>();

    @EnableTransactionManagement
    static class Transactions {}

    @BeforeAll
    static void compile(@TempDir Path directory) throws IOException {
        recipes = PageExamples.compileFiles(PageExamples.blocks(PAGE, "java[^\n]*"), directory);
    }

    @AfterAll
    static void unload() throws IOException {
        recipes.close();
    }

    @BeforeEach
    void createTables() throws IOException {
        PageExamples.blocks(PAGE, "sql").forEach(jdbc::execute);
    }

    @AfterEach
    void stop() {
        mayFinish.complete(true);
        threads.shutdownNow();
        contexts.forEach(AnnotationConfigApplicationContext::close);
        app.close();
        jdbc.execute("SHUTDOWN");
    }

    @Test
    void theShopSellsNoMoreThanItHas() throws Exception {
        jdbc.update("INSERT INTO stock VALUES ('ticket', 10)");
        List<Object> shops = twoInstances("Shop");

        var sales = together(16, i -> call(shops.get(i % 2), "sell", "ticket"));

        assertThat(results(sales)).filteredOn(Boolean.TRUE::equals).hasSize(10);
        assertThat(number("SELECT quantity FROM stock")).isZero();
        assertThat(number("SELECT COUNT(*) FROM holdfast_fence")).isPositive();
    }

    @Test
    void aPaymentIsRetriedAfterAFailureAndCreditedOnce() throws Exception {
        List<Object> payments = twoInstances("Payments");
        assertThatThrownBy(() -> call(payments.get(0), "credit", "p1", "a", 500L))
                .hasMessage("There is no account a");
        jdbc.update("INSERT INTO accounts VALUES ('a', 0)");

        payments.forEach(instance -> call(instance, "credit", "p1", "a", 500L));
        call(payments.get(0), "credit", "p2", "a", 1L);

        assertThat(number("SELECT cents FROM accounts")).isEqualTo(501);
    }

    @Test
    void theFeeIsChargedOnce() throws Exception {
        jdbc.update("INSERT INTO accounts VALUES ('a', 100)");

        twoInstances("DailyFee").forEach(instance -> call(instance, "charge"));

        assertThat(number("SELECT cents FROM accounts")).isEqualTo(90);
    }

    @Test
    void aPageIsRenderedOnceWhileOthersWait() throws Exception {
        List<Object> pages = twoInstances("Pages");
        AtomicInteger renderings = new AtomicInteger();
        Supplier<String> render = () -> {
            mayFinish.join();
            return "rendering " + renderings.incrementAndGet();
        };

        var requests = together(2, i -> call(pages.get(i), "get", "home", render));
        awaitWaiters("pages:home", 1);
        mayFinish.complete(true);

        assertThat(results(requests)).containsExactly("rendering 1", "rendering 1");
    }

    @Test
    void aFourthCallToThePartnerWaits() throws Exception {
        List<Object> limits = List.of(create("PartnerLimit", app.holdfast), create("PartnerLimit", app.other));
        AtomicInteger started = new AtomicInteger();
        Callable<Boolean> request = () -> started.incrementAndGet() > 0 && mayFinish.join();

        var calls = together(5, i -> call(limits.get(i % 2), "call", request));
        awaitWaiters("partner-api", 2);
        eventually(() -> assertThat(started).hasValue(3));
        mayFinish.complete(true);

        assertThat(results(calls)).hasSize(5).containsOnly(true);
    }

    @Test
    void theNextLeaderStartsAfterTheFirstHasStopped() throws Exception {
        List<String> events = new CopyOnWriteArrayList<>();
        List<Object> leaders = new ArrayList<>();
        for (Holdfast client : clients) {
            int instance = leaders.size();
            Consumer<Lease> start = lease -> events.add("start " + instance);
            Runnable stop = () -> events.add("stop " + instance);
            leaders.add(create("Leader", client, start, stop));
            eventually(() -> assertThat(events).containsExactly("start 0"));
        }
        awaitWaiters("price-feed", 1);

        call(leaders.get(0), "close");

        eventually(() -> assertThat(events).containsExactly("start 0", "stop 0", "start 1"));
    }

    @Test
    void partitionsAreSharedAndThenTakenOver() throws Exception {
        Map<Integer, Holdfast> senders = new ConcurrentHashMap<>();
        List<Object> workers = new ArrayList<>();
        for (Holdfast client : clients) {
            BiConsumer<Integer, Lease> sendBatch = (partition, lease) -> senders.put(partition, client);
            workers.add(create("OutboxWorkers", client, sendBatch));
        }
        eventually(() -> assertThat(senders.values())
                .hasSize(16)
                .filteredOn(app.other::equals)
                .hasSize(8));

        call(workers.get(0), "close");

        eventually(() -> assertThat(senders.values()).containsOnly(app.other));
        call(workers.get(1), "close");
    }

    @Test
    void instancesThatStartTogetherWaitAndMigrateOnce() throws Exception {
        jdbc.update("INSERT INTO prices VALUES ('ticket', 12.50)");
        Class<?> migration = recipes.loadClass("PricesInCents");
        Lease earlier = app.takeElsewhere("migration");

        var starts = together(2, i -> call(migration, "migrate", clients.get(i), database));
        awaitWaiters("migration", 2);
        earlier.close();
        starts.forEach(CompletableFuture::join);

        assertThat(number("SELECT amount FROM prices")).isEqualTo(1250);
    }

    @Test
    void theSpringExampleOfTheReadmeHoldsItsLock(@TempDir Path directory) throws Exception {
        String source = """
                import dev.holdfast.spring.*;
                import org.springframework.transaction.annotation.Transactional;

                public class Readme {
                    static class Stock {
                        String lock;
                        int count(String sku) { return 1; }
                        void save(String sku, int count) { lock = CurrentLease.get().name(); }
                    }
                    Stock stock = new Stock();
                    public String lock() { return stock.lock; }
                    %s
                }""".formatted(PageExamples.blocks(Path.of("../README.md"), "java spring")
                .get(0));
        try (URLClassLoader loader = PageExamples.compileFiles(List.of(source), directory)) {
            Class<?> type = loader.loadClass("Readme");
            Object shop = app.with(loader).start(type).bean(type);

            call(shop, "sell", "ticket");

            assertThat(call(shop, "lock")).isEqualTo("stock:ticket");
        }
    }

    /** Starts two applications with the page's properties, and returns the recipe's bean of each. */
    private List<Object> twoInstances(String recipe) throws Exception {
        Class<?> type = recipes.loadClass(recipe);
        List<Object> beans = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
            contexts.add(context);
            context.setClassLoader(recipes);
            TestPropertyValues.of(
                            PageExamples.blocks(PAGE, "properties").stream().flatMap(String::lines))
                    .and("holdfast.uri=" + store)
                    .applyTo(context);
            context.registerBean(JdbcTemplate.class, () -> jdbc);
            context.registerBean(CacheManager.class, () -> caches);
            context.registerBean(DataSourceTransactionManager.class, () -> new DataSourceTransactionManager(database));
            context.register(
                    type,
                    Transactions.class,
                    HoldfastAutoConfiguration.class,
                    HoldfastAnnotationAutoConfiguration.class,
                    HoldfastFenceAutoConfiguration.class);
            context.refresh();
            beans.add(context.getBean(type));
        }
        return beans;
    }

    private static Object create(String recipe, Object... arguments) throws ReflectiveOperationException {
        return recipes.loadClass(recipe).getConstructors()[0].newInstance(arguments);
    }

    /** Returns the method's result, or "nothing" for a void one. A class stands for its static methods. */
    private static Object call(Object target, String method, Object... arguments) {
        Class<?> type = target instanceof Class<?> given ? given : target.getClass();
        Method found = Stream.of(type.getMethods())
                .filter(candidate -> candidate.getName().equals(method))
                .findFirst()
                .orElseThrow();
        return Objects.requireNonNullElse(ReflectionUtils.invokeMethod(found, target, arguments), "nothing");
    }

    private List<CompletableFuture<Object>> together(int count, IntFunction<Object> task) {
        return IntStream.range(0, count)
                .mapToObj(i -> CompletableFuture.supplyAsync(() -> task.apply(i), threads))
                .toList();
    }

    private static List<Object> results(List<CompletableFuture<Object>> calls) {
        return calls.stream().map(CompletableFuture::join).toList();
    }

    private void awaitWaiters(String name, int count) {
        eventually(() -> assertThat(app.other.admin().inspect(name).waiters()).hasSize(count));
    }

    private long number(String query) {
        return Objects.requireNonNull(jdbc.queryForObject(query, Long.class));
    }
}
