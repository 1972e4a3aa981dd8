package dev.holdfast.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.yaml.snakeyaml.Yaml;

/** The Prometheus rules in {@code alerts}, against what a shop exports while it is well and while it is in trouble. */
class AlertsTest {
    private static final Path RULES = Path.of("../alerts/holdfast.rules.yml").toAbsolutePath();
    private static final Path RULE_TESTS = RULES.resolveSibling("holdfast.rules.test.yml");
    private static final Path LIMITS = Path.of("shop.rules.yml").toAbsolutePath();
    private static final Pattern GROUPING = Pattern.compile("\\b(?:by|on) \\(([^)]+)\\)");
    private static final String LAST_SUCCESS = "holdfast_job_last_success_seconds";
    private static final Duration WAIT_LIMIT = Duration.ofMinutes(1);
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private static String promtool;
    private static String address;
    private static Scrape started;
    private static Scrape well;
    private static Scrape troubled;

    @BeforeAll
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    static void findPromtool() throws Exception {
        List<String> lines = run("../scripts/find-promtool").lines().toList();
        promtool = lines.get(lines.size() - 1);
    }

    @BeforeAll
    static void watchAShop() throws Exception {
        try (RedisServer redis = RedisServer.start();
                FaultProxy proxy = FaultProxy.before(redis);
                Holdfast other = Holdfast.connect(redis.uri());
                ConfigurableApplicationContext shop = SpringApplication.run(
                        Shop.class,
                        "--holdfast.uri=" + proxy.uri() + "?timeout=2s",
                        "--holdfast.lease-time=1m",
                        "--holdfast.renewal-interval=200ms",
                        "--shop.wait=1500ms",
                        "--spring.datasource.url=jdbc:h2:mem:alerts",
                        "--spring.sql.init.schema-locations=classpath:shop.sql",
                        "--server.port=0")) {
            address = "http://127.0.0.1:" + shop.getEnvironment().getRequiredProperty("local.server.port");
            assertThat(buy()).isEqualTo(201);
            shop.getBean(Orders.class).report();
            started = awaitSome(LAST_SUCCESS);

            for (int i = 0; i < 5; i++) {
                assertThat(buy()).isEqualTo(201);
            }
            well = scrape();

            try (Lease blocker = other.getMutex("stock:ticket").acquire()) {
                assertThat(buy()).isEqualTo(503);
            }
            Lease victim = shop.getBean(Holdfast.class).getMutex("import:1").acquire();
            proxy.blackHole();
            awaitSome("holdfast_renewals_total.*failed");
            proxy.heal();
            other.admin().revoke(victim.name(), victim.id(), "a test");
            troubled = awaitSome("holdfast_losses_total");
        }
    }

    @Test
    void eachRuleFiresAndStaysQuietWhenItShould() throws Exception {
        run(promtool, "check", "rules", RULES.toString(), LIMITS.toString());
        run(promtool, "test", "rules", RULE_TESTS.toString());
    }

    @Test
    void everyMetricAndLabelInTheRulesIsExported() throws IOException {
        List<String> expressions = valuesOf("expr", new Yaml().load(Files.readString(RULES)));
        assertThat(Series.allIn(expressions.toString())).isNotEmpty();

        for (String expression : expressions) {
            List<String> grouping = GROUPING.matcher(expression)
                    .results()
                    .flatMap(found -> Stream.of(found.group(1).split(", ")))
                    .filter(label -> !Series.TARGET_LABELS.contains(label))
                    .toList();
            for (Series selector : Series.allIn(expression)) {
                List<Map<String, String>> exported = troubled.labelsOf(selector.metric());
                assertThat(exported).as(selector.metric()).isNotEmpty();
                assertThat(exported.get(0).keySet()).as(selector.metric()).containsAll(grouping);
                selector.labels()
                        .forEach((label, choices) -> assertThat(exported)
                                .as("%s of %s", label, selector.metric())
                                .extracting(labels -> labels.get(label))
                                .contains(choices.split("\\|", -1)));
            }
        }
    }

    @Test
    void theSeriesInTheRulesOwnTestsHaveTheExportedLabels() throws IOException {
        List<String> inputs = valuesOf("series", new Yaml().load(Files.readString(RULE_TESTS)));

        assertThat(Series.allIn(inputs.toString()))
                .hasSameSizeAs(inputs)
                .allSatisfy(series -> assertThat(troubled.labelsOf(series.metric()))
                        .as(series.toString())
                        .anyMatch(
                                labels -> labels.keySet().equals(series.labels().keySet())));
    }

    @Test
    void aShopThatIsWellSetsOffNoAlert(@TempDir Path directory) throws Exception {
        replay(started, well, true, List.of(), directory);
    }

    @Test
    void aShopInTroubleSetsOffEveryAlert(@TempDir Path directory) throws Exception {
        List<String> alerts = valuesOf("alert", new Yaml().load(Files.readString(RULES)));
        assertThat(alerts).hasSize(4);

        replay(well, troubled, false, alerts, directory);
    }

    /** Has what happened between two scrapes happen in every minute of half an hour, and checks what then fires. */
    private static void replay(Scrape from, Scrape to, boolean jobGoesOn, List<String> alerts, Path directory)
            throws Exception {
        List<Map<String, String>> input = new ArrayList<>();
        to.samples.forEach((series, value) -> {
            double first = from.samples.getOrDefault(series, 0.0);
            double step = Math.max(0, value - first);
            if (series.startsWith(LAST_SUCCESS)) {
                // Promtool's clock starts in 1970, and a success must come after that.
                first = value - to.time.getEpochSecond() + (jobGoesOn ? 0 : 300);
                step = jobGoesOn ? 60 : 0;
            }
            input.add(Map.of("series", series, "values", String.format(Locale.ROOT, "%f+%fx30", first, step)));
        });
        Map<String, Object> firing = Map.of(
                "eval_time", "30m",
                "expr", "group by (alertname) (ALERTS{alertstate=\"firing\"})",
                "exp_samples",
                        alerts.stream()
                                .map(alert -> Map.of("labels", "{alertname=\"" + alert + "\"}", "value", 1))
                                .toList());
        String test = new Yaml()
                .dump(Map.of(
                        "rule_files", List.of(LIMITS.toString(), RULES.toString()),
                        "tests",
                                List.of(Map.of(
                                        "interval",
                                        "1m",
                                        "input_series",
                                        input,
                                        "promql_expr_test",
                                        List.of(firing)))));

        run(
                promtool,
                "test",
                "rules",
                Files.writeString(directory.resolve("replay.yml"), test).toString());
    }

    /** Returns the text under this key, at any depth of a YAML document. */
    private static List<String> valuesOf(String key, Object node) {
        if (node instanceof Map<?, ?> map) {
            return map.get(key) instanceof String value ? List.of(value) : valuesOf(key, new ArrayList<>(map.values()));
        }
        return node instanceof List<?> list
                ? list.stream().flatMap(item -> valuesOf(key, item).stream()).toList()
                : List.of();
    }

    private static int buy() throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(address + "/orders/ticket"))
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        return HTTP.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
    }

    /** Returns the first scrape in which a series that starts like this is above zero. */
    private static Scrape awaitSome(String pattern) {
        return await(pattern)
                .atMost(WAIT_LIMIT)
                .until(
                        AlertsTest::scrape,
                        scrape -> scrape.samples.entrySet().stream()
                                .anyMatch(sample -> sample.getKey().matches(pattern + ".*") && sample.getValue() > 0));
    }

    private static Scrape scrape() throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(address + "/actuator/prometheus"))
                .build();
        return new Scrape(
                Instant.now(),
                HTTP.send(request, HttpResponse.BodyHandlers.ofLines())
                        .body()
                        .filter(line -> line.startsWith("holdfast_"))
                        .collect(toMap(
                                line -> line.substring(0, line.lastIndexOf(' ')),
                                line -> Double.valueOf(line.substring(line.lastIndexOf(' '))))));
    }

    private static String run(String... command) throws Exception {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as("%s", output).isZero();
        return output;
    }

    private record Scrape(Instant time, Map<String, Double> samples) {
        List<Map<String, String>> labelsOf(String metric) {
            return Series.allIn(samples.keySet().toString()).stream()
                    .filter(series -> series.metric().equals(metric))
                    .map(Series::labels)
                    .toList();
        }
    }
}
