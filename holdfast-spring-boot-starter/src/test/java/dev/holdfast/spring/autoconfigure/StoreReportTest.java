package dev.holdfast.spring.autoconfigure;

import static dev.holdfast.spring.autoconfigure.Runners.inMemory;
import static dev.holdfast.spring.autoconfigure.Runners.starter;
import static dev.holdfast.spring.autoconfigure.Runners.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.holdfast.Holdfast;
import dev.holdfast.spring.autoconfigure.Runners.Library;
import dev.holdfast.testkit.redis.RedisServer;
import java.util.Map;
import org.aopalliance.intercept.MethodInterceptor;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** The log says where the locks are, and warns of each setting that would put them elsewhere. */
class StoreReportTest {
    @AutoClose
    private static final RedisServer redis = RedisServer.start("--requirepass", "hunter2");

    @AutoClose
    private static final RedisServer other = RedisServer.start();

    private static final String HERE = "127.0.0.1:" + redis.port();
    private static final String THERE = "127.0.0.1:" + other.port();
    private static final String URI = "redis://:hunter2@" + HERE;

    @AutoClose
    private final Logs logs = new Logs();

    @ParameterizedTest
    @EnumSource
    void oneLineNamesTheServerThePrefixAndTheSource(Library library) {
        start(onRedis(with(library)).withPropertyValues("spring.data.redis.database=3", "holdfast.redis.prefix=a:"));

        info().contains(HERE + "/3", "a:", library == Library.NONE ? "spring.data.redis" : "RedisConnectionFactory");
        assertThat(logs.warnings()).isEmpty();
    }

    @Test
    void aPrefixStaysText() {
        start(onRedis(starter()).withPropertyValues("holdfast.redis.prefix=a&b@c%41?x=\n:"));

        info().contains("a&b@c%41?x=\\u000a:", "spring.data.redis");
        assertThat(logs.warnings()).isEmpty();
    }

    @Test
    void theNamesOfBoot2AreNotFollowed() {
        start(onRedis(starter()).withPropertyValues("spring.redis.url=" + other.uri()));

        warning().contains("spring.redis.*", THERE);
    }

    @Test
    void aServiceConnectionIsMeantToOverrideTheProperties() {
        start(Details.standalone(other.port(), 0).addTo(onRedis(with(Library.NONE))));

        info().contains(THERE, "service connection");
        assertThat(logs.warnings()).isEmpty();
    }

    @Test
    void theVariableOfTheCommandOverridesTheApplicationsRedis() {
        start(withVariable(onRedis(with(Library.LETTUCE)), other.uri()));

        info().contains(THERE, "environment variable HOLDFAST_URI");
        warning().contains(THERE, "HOLDFAST_URI", HERE, "do not exclude each other");
    }

    @Test
    void theVariableOverridesTheProperty() {
        start(withVariable(starter().withPropertyValues("holdfast.uri=" + URI), other.uri()));

        warning().contains(THERE, HERE, "holdfast.uri");
    }

    @Test
    void anEmptyVariableHidesTheProperty() {
        start(withVariable(onRedis(starter()).withPropertyValues("holdfast.uri=" + other.uri()), ""));

        warning().contains(THERE, HERE, "holdfast.uri");
    }

    @Test
    void aTestsUriIsLeftInAnApplicationWithARedis() {
        start(onRedis(inMemory()));

        warning().contains("memory:", HERE, "spring.data.redis");
    }

    @Test
    void sourcesThatSpellOneStoreDifferentlyAgree() {
        start(withVariable(
                onRedis(with(Library.JEDIS))
                        .withPropertyValues("holdfast.uri=${HOLDFAST_URI}", "holdfast.redis.prefix=a:"),
                "redis://:hunter2@LOCALHOST:" + redis.port() + "?replicas=0"));

        assertThat(logs.warnings()).isEmpty();
    }

    @Test
    void aSourceThatIsNotUsedCannotFailTheStart() {
        start(inMemory().withPropertyValues("spring.data.redis.url=nonsense", "spring.data.redis.ssl.bundle=none"));

        info().contains("memory:");
    }

    @Test
    void theApplicationsOwnBeanIgnoresTheProperties() {
        start(starter()
                .withPropertyValues("holdfast.uri=" + URI, "holdfast.lease-time=5s")
                .withBean("own", Holdfast.class, () -> Holdfast.connect(other.uri())));

        info().contains(THERE, "\"own\"");
        assertThat(logs.warnings())
                .anySatisfy(line -> assertThat(line).contains(THERE, HERE, "holdfast.uri"))
                .anySatisfy(line -> assertThat(line).contains("holdfast.lease-time", "no effect"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/1", "?prefix=b:"})
    void aSecondBeanDiffersInItsDatabaseOrPrefix(String difference) {
        start(twoBeans(other.uri() + difference));

        assertThat(logs.infos()).hasSize(2);
        warning().contains("\"a\"", "\"b\"", "do not exclude each other");
    }

    @Test
    void aSecondBeanOnTheSameStoreAgrees() {
        start(twoBeans(other.uri() + "/0?prefix=holdfast:"));

        assertThat(logs.warnings()).isEmpty();
    }

    @Test
    void aCustomizerMovesTheLocks() {
        start(onRedis(starter()).withBean(HoldfastBuilderCustomizer.class, () -> builder -> builder.uri(other.uri())));

        info().contains(THERE, "HoldfastBuilderCustomizer");
        warning().contains(HERE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "singleServerConfig: {address: 'redis://%s'}",
                "clusterServersConfig: {nodeAddresses: ['redis://%s']}",
                "sentinelServersConfig: {masterName: m, sentinelAddresses: ['redis://%s']}",
                "masterSlaveServersConfig: {masterAddress: 'redis://%s'}",
                "replicatedServersConfig: {nodeAddresses: ['redis://%s']}"
            })
    void redissonsFileNamesAnotherServer(String yaml) {
        start(withRedisson(yaml.formatted(THERE)));

        warning().contains("Redisson", THERE, HERE);
    }

    @Test
    void redissonAgreesOnlyOnTheSameDatabase() {
        start(withRedisson("singleServerConfig: {address: '" + URI + "'}"));
        assertThat(logs.warnings()).isEmpty();

        start(withRedisson("singleServerConfig: {address: '" + URI + "', database: 2}"));
        warning().contains("Redisson", HERE + "/2");
    }

    @Test
    void aLazyClientIsReportedWhenItIsMade() {
        onRedis(starter())
                .withPropertyValues("holdfast.metrics.enabled=false")
                .withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                .run(context -> {
                    assertThat(logs.infos()).isEmpty();
                    context.getBean(Holdfast.class);
                    info().contains(HERE);
                });
    }

    @Test
    void aMisspeltPropertyIsNamed() {
        start(inMemory().withPropertyValues("holdfast.redis.prefx=a:", "holdfast.redis.password=hunter2"));

        warning().contains("holdfast.redis.prefx", "holdfast.redis.password");
    }

    @Test
    void lettuceTakesThePlaceOfJedis() {
        ApplicationContextRunner undecided = onRedis(starter()).withConfiguration(Runners.dataRedis());
        start(undecided.withPropertyValues("spring.data.redis.client-type=lettuce"));
        start(onRedis(starter()));
        assertThat(logs.warnings()).isEmpty();

        start(undecided);

        warning().contains("spring.data.redis.client-type=jedis");
    }

    private static void start(ApplicationContextRunner runner) {
        runner.run(context -> assertThat(context).hasNotFailed());
    }

    private AbstractStringAssert<?> info() {
        return assertThat(logs.infos()).singleElement(STRING).doesNotContain("hunter2");
    }

    private AbstractStringAssert<?> warning() {
        return assertThat(logs.warnings()).singleElement(STRING).doesNotContain("hunter2");
    }

    private static ApplicationContextRunner onRedis(ApplicationContextRunner runner) {
        return runner.withPropertyValues(
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + redis.port(),
                "spring.data.redis.password=hunter2");
    }

    private static ApplicationContextRunner twoBeans(String secondUri) {
        return Runners.forOwnClient()
                .withBean("a", Holdfast.class, () -> Holdfast.connect(other.uri()), bean -> bean.setPrimary(true))
                .withBean("b", Holdfast.class, () -> Holdfast.connect(secondUri));
    }

    /** The variable outranks the other properties, as it outranks an application's files. */
    private static ApplicationContextRunner withVariable(ApplicationContextRunner runner, String uri) {
        return runner.withInitializer(context -> {
            MutablePropertySources sources = context.getEnvironment().getPropertySources();
            sources.addFirst(new SystemEnvironmentPropertySource("systemEnvironment", Map.of("HOLDFAST_URI", uri)));
        });
    }

    /** The configuration is real. The client is not, since this Redisson needs a newer Netty than Boot 3 has. */
    private static ApplicationContextRunner withRedisson(String yaml) {
        Config config = Config.fromYAML(yaml);
        MethodInterceptor answers = call -> call.getMethod().getName().equals("getConfig") ? config : null;
        return onRedis(starter())
                .withBean("redisson", RedissonClient.class, () -> ProxyFactory.getProxy(RedissonClient.class, answers));
    }
}
