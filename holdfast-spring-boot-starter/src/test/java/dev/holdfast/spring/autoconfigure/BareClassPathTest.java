package dev.holdfast.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.spring.CurrentLease;
import dev.holdfast.spring.WithLock;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/** The optional libraries are really absent here, so a class that needs one of them cannot be loaded by accident. */
class BareClassPathTest {
    private static final Pattern BROUGHT_BY_THE_STARTER = Pattern.compile("(test-)?classes|holdfast-.*|netty-.*"
            + "|(spring-(core|jcl|beans|aop|context|expression|boot|boot-autoconfigure)|micrometer-(observation|commons)"
            + "|lettuce-core|redis-authx-core|reactor-core|reactive-streams|slf4j-api|commons-logging|jspecify)-\\d.*");

    @Test
    void theStarterAloneIsEnough() throws Exception {
        try (RedisServer redis = RedisServer.start()) {
            assertLocks(
                    BROUGHT_BY_THE_STARTER,
                    "--spring.data.redis.host=127.0.0.1",
                    "--spring.data.redis.port=" + redis.port());
            assertThat(redis.keys()).isNotEmpty();
        }
    }

    @Test
    void anApplicationOnItsDatabaseNeedsNoLettuce() throws Exception {
        SqlDatabase database = SqlProduct.POSTGRESQL.newDatabase();
        Pattern jars = Pattern.compile("postgresql-.*|(?!lettuce|netty|reactor|redis)(" + BROUGHT_BY_THE_STARTER + ")");

        assertLocks(jars, "--holdfast.data-source=ownSource", "--url=" + database.url());

        assertThat(database.number("SELECT COUNT(*) FROM holdfast_locks")).isOne();
    }

    private static void assertLocks(Pattern jars, String... arguments) throws Exception {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            File file = new File(entry);
            if (jars.matcher(file.getName()).matches() && !entry.contains("holdfast-zookeeper")) {
                path.add(file.toURI().toURL());
            }
        }
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThat(ClassUtils.isPresent("io.micrometer.core.instrument.MeterRegistry", loader))
                    .isFalse();
            Thread.currentThread().setContextClassLoader(loader);

            Object token = loader.loadClass(Application.class.getName())
                    .getMethod("takeALock", String[].class)
                    .invoke(null, (Object) arguments);

            assertThat((Long) token).isPositive();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    @EnableAutoConfiguration
    public static class Application {
        Application() {}

        public static long takeALock(String[] arguments) {
            try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class)
                    .registerShutdownHook(false)
                    .run(arguments)) {
                return context.getBean(Application.class).token();
            }
        }

        @Bean
        @ConditionalOnProperty("url")
        static DataSource ownSource(@Value("${url}") String url) {
            PGSimpleDataSource source = new PGSimpleDataSource();
            source.setUrl(url);
            return source;
        }

        @Bean
        @ConditionalOnProperty("spring.data.redis.port")
        static HoldfastBuilderCustomizer ownServersOnly() {
            return new OwnServersOnly();
        }

        @WithLock(name = "a")
        public long token() {
            return CurrentLease.get().token();
        }
    }
}
