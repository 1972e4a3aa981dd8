package dev.holdfast.spring.autoconfigure;

import static dev.holdfast.spring.autoconfigure.Runners.assertLocksIn;
import static dev.holdfast.spring.autoconfigure.Runners.assertRefused;
import static dev.holdfast.spring.autoconfigure.Runners.starter;
import static dev.holdfast.spring.autoconfigure.Runners.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.spring.autoconfigure.Runners.Library;
import dev.holdfast.testkit.redis.RedisConnection;
import dev.holdfast.testkit.redis.RedisServer;
import java.net.URLEncoder;
import java.util.List;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.HotSwappableTargetSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

class StandaloneTest {
    /** The Lettuce of an older Boot can send only ASCII in a password. */
    private static final String PASSWORD = "p@ss:w/o?r=d&%41 +#" + (Runners.bootIsBefore(3, 5) ? "" : "é");

    @AutoClose
    private static final RedisServer redis =
            RedisServer.start("--requirepass", PASSWORD, "--user", "app", "on", ">other", "~*", "&*", "+@all");

    @ParameterizedTest
    @EnumSource
    void followsHostPasswordAndDatabase(Library library) {
        assertLocksIn(configured(with(library)), () -> keys(3));
    }

    @ParameterizedTest
    @EnumSource
    void aUrlWinsOverTheOtherProperties(Library library) {
        // Before 3.5, Boot's factory ignores the database in a URL, and the locks follow the factory.
        int database = library != Library.NONE && Runners.bootIsBefore(3, 5) ? 3 : 5;
        assertLocksIn(
                configured(with(library))
                        .withPropertyValues("spring.data.redis.url=redis://app:other@127.0.0.1:" + redis.port() + "/5"),
                () -> ((String) redis.command("CLIENT", "LIST")).contains("user=app") ? keys(database) : List.of());
    }

    @Test
    void aUrlMayHaveAnEscapedPasswordAlone() {
        String url = "redis://" + escapedPassword() + "@127.0.0.1:" + redis.port();

        assertLocksIn(with(Library.NONE).withPropertyValues("spring.data.redis.url=" + url), () -> keys(0));
    }

    @ParameterizedTest
    @EnumSource
    void aServiceConnectionWinsOverTheProperties(Library library) {
        assertLocksIn(
                Details.standalone(redis.port(), 7)
                        .with("getPassword", PASSWORD)
                        .addTo(configured(with(library))),
                () -> keys(7));
    }

    @Test
    void followsAFactoryThatTheApplicationMade() {
        assertLocksIn(withFactory(configured(starter()), "own", database(9)), () -> keys(9));
    }

    @Test
    void followsAProxyOfAFactoryOrElseAsks() {
        RedisConfiguration plain = database(9);
        ProxyFactory fixed = new ProxyFactory(new LettuceConnectionFactory(plain));
        ProxyFactory swappable = new ProxyFactory();
        swappable.setTargetSource(new HotSwappableTargetSource(new LettuceConnectionFactory(plain)));

        assertLocksIn(withProxy(fixed), () -> keys(9));
        assertRefused(withProxy(swappable), "cannot read the address");
    }

    @Test
    void amongSeveralFactoriesFollowsThePrimaryOrThePropertiesOrElseAsks() {
        ApplicationContextRunner two = withFactory(withFactory(starter(), "a", database(1)), "b", database(2));

        assertRefused(two, "Set holdfast.uri");
        assertLocksIn(configured(two), () -> keys(3));
        assertLocksIn(
                two.withBean(
                        "c",
                        RedisConnectionFactory.class,
                        () -> new LettuceConnectionFactory(database(4)),
                        definition -> definition.setPrimary(true)),
                () -> keys(4));
    }

    @Test
    void refusesWhatItCannotFollow() {
        assertRefused(
                withFactory(starter(), "a", new RedisStaticMasterReplicaConfiguration("127.0.0.1", redis.port())),
                "master alone");
        assertRefused(
                with(Library.NONE)
                        .withPropertyValues("spring.data.redis.masterreplica.nodes=127.0.0.1:" + redis.port()),
                "master alone");
        assertRefused(withFactory(starter(), "a", new RedisSocketConfiguration("never-opened.sock")), "TCP address");
        assertRefused(
                with(Library.NONE).withPropertyValues("spring.data.redis.url=127.0.0.1"), "redis.url is malformed");
        assertRefused(starter().withPropertyValues("holdfast.url=memory:"), "Write holdfast.uri");
    }

    @Test
    void storeSettingsApplyToTheApplicationsAddressAndToAUri() {
        String uri = "redis://:" + escapedPassword() + "@127.0.0.1:" + redis.port() + "/3";
        for (String given : List.of("", uri, uri + "?replicas=0")) {
            assertLocksIn(
                    configured(starter()).withPropertyValues("holdfast.uri=" + given, "holdfast.redis.prefix=a&b@c:"),
                    () -> keys(3).stream()
                            .filter(key -> key.startsWith("a&b@c:"))
                            .toList());
        }
        assertLocksIn(
                configured(starter()).withPropertyValues("holdfast.redis.interop=redisson"),
                () -> keys(3).stream().filter("witness"::equals).toList());
    }

    @Test
    void theLockOutlivesTheApplicationsConnections() {
        configured(with(Library.LETTUCE)).run(context -> {
            context.getBean(StringRedisTemplate.class).opsForValue().set("greeting", "hello");
            assertThat(keys(3)).contains("greeting");

            context.getBean(LettuceConnectionFactory.class).stop();

            try (Lease lease = context.getBean(Holdfast.class).getMutex("a").acquire()) {
                assertThat(lease.isValid()).isTrue();
            }
        });
    }

    @Test
    void aWrongPasswordFailsTheStartInAFewLinesThatDoNotShowIt() {
        configured(with(Library.LETTUCE))
                .withPropertyValues("spring.data.redis.password=hunter2")
                .run(context -> {
                    Throwable failure = context.getStartupFailure();
                    assertThat(Throwables.getStackTrace(failure)).doesNotContain("hunter2");
                    assertThat(new ConnectFailureAnalyzer().analyze(failure).getDescription())
                            .contains("127.0.0.1:" + redis.port());
                });
    }

    private static String escapedPassword() {
        return URLEncoder.encode(PASSWORD, UTF_8).replace("+", "%20");
    }

    private static ApplicationContextRunner configured(ApplicationContextRunner runner) {
        return runner.withPropertyValues(
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + redis.port(),
                "spring.data.redis.password=" + PASSWORD,
                "spring.data.redis.database=3");
    }

    private static RedisConfiguration database(int number) {
        RedisStandaloneConfiguration configuration = new RedisStandaloneConfiguration("127.0.0.1", redis.port());
        configuration.setPassword(PASSWORD);
        configuration.setDatabase(number);
        return configuration;
    }

    private static ApplicationContextRunner withFactory(
            ApplicationContextRunner runner, String name, RedisConfiguration configuration) {
        return runner.withBean(name, RedisConnectionFactory.class, () -> new LettuceConnectionFactory(configuration) {
            /** Only its settings are read, and a Unix socket would need a native library. */
            @Override
            public void start() {}
        });
    }

    private static ApplicationContextRunner withProxy(ProxyFactory proxy) {
        proxy.setProxyTargetClass(true);
        return starter().withBean(RedisConnectionFactory.class, () -> (RedisConnectionFactory) proxy.getProxy());
    }

    private static List<String> keys(int database) {
        try (RedisConnection connection = redis.connect()) {
            connection.command("SELECT", Integer.toString(database));
            return ((List<?>) connection.command("KEYS", "*"))
                    .stream().map(String::valueOf).toList();
        }
    }
}
