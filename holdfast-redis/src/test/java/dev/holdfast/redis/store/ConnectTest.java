package dev.holdfast.redis.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.redis.topology.Acl;
import dev.holdfast.testkit.net.TestCertificate;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way in which connecting can go wrong has a message of its own, and none shows the password. */
class ConnectTest {
    private static final String SECRET = "s3cr3t";

    @AfterEach
    void noThreadIsLeft() {
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().matches("holdfast-(timer|lettuce).*"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            redis://                                  | one host
            redis://:s3cr3t@                          | one host
            redis://:s3cr3t@127.0.0.1,127.0.0.2       | one host
            redis://user:s3cr3t                       | port
            redis://:s3cr3t@127.0.0.1:70000           | port
            redis://:s3cr3t@127.0.0.1/zero            | database number
            redis://:s3cr3t@127.0.0.1?prefx=a         | "prefx" is unknown
            redis://:s3cr3t@127.0.0.1?prefix=         | prefix is blank
            redis://:s3cr3t@127.0.0.1?interop=jedis   | Use redisson
            redis://:s3cr3t@127.0.0.1?timeout=soon    | such as 500ms
            redis://:s3cr3t@127.0.0.1?tlsCa=pom.xml   | Use rediss://
            rediss://:s3cr3t@127.0.0.1?tlsCa=missing  | cannot be read
            rediss://:s3cr3t@127.0.0.1?tlsKey=pom.xml | Give both
            http://:s3cr3t@127.0.0.1                  | redis, rediss
            redis://:s3cr3t@127.0.0.1?replicas=all    | such as replicas=1
            redis://:s3cr3t@127.0.0.1?sharded=yes     | Use true or false
            redis://:s3cr3t@127.0.0.1?master=m        | "master" is unknown
            redis-sentinel://:s3cr3t@127.0.0.1        | ?master=NAME
            redis-sentinel://127.0.0.1,?master=m      | list of hosts
            redis-sentinel://127.0.0.1?master=m&sentinelUser=u | no sentinelPassword
            redis-cluster://:s3cr3t@127.0.0.1/1       | database of a cluster
            redis-cluster://127.0.0.1?tlsCa=pom.xml   | Use rediss-cluster://
            """)
    void aMalformedUri(String uri, String words) {
        fails(uri, ConfigurationException.class, words);
    }

    @Test
    void aWrongPort() {
        try (RedisServer redis = RedisServer.start()) {
            redis.stop();
            fails(as(redis, ":" + SECRET), StoreUnavailableException.class, "refused the connection", "port");
        }
    }

    @Test
    void aStalledServer() {
        try (RedisServer redis = RedisServer.start()) {
            redis.freeze();
            fails(redis.uri() + "?timeout=1s", StoreUnavailableException.class, "did not answer within 1 s");
        }
    }

    @Test
    void aWrongMissingOrNeedlessPassword() {
        try (RedisServer locked = RedisServer.start("--requirepass", "other");
                RedisServer open = RedisServer.start()) {
            fails(as(locked, ":" + SECRET), ConfigurationException.class, "rejected the user name or password");
            fails(locked.uri(), ConfigurationException.class, "requires a password");
            fails(as(open, ":" + SECRET), ConfigurationException.class, "takes no password");
        }
    }

    /** The refusal races with the thread that asked for the connection, and wins a few times in a hundred. */
    @Test
    void aQuickRefusalKeepsItsCause() {
        try (RedisServer locked = RedisServer.start("--requirepass", "other")) {
            for (int i = 0; i < 200; i++) {
                fails(locked.uri(), ConfigurationException.class, "requires a password");
            }
        }
    }

    @Test
    void passwordsWithSpecialCharactersWork() {
        String password = "p@ss:w/o?r#d &+100%密码";
        try (RedisServer redis = RedisServer.start()) {
            redis.command("ACL", "SETUSER", "a@b", "on", ">" + password, "~*", "+@all");
            redis.command("ACL", "SETUSER", "default", "resetpass", ">" + password);

            works(as(redis, ":" + password));
            works(as(redis, "a%40b:" + URLEncoder.encode(password, UTF_8).replace("+", "%20")));
        }
    }

    @Test
    void aUserWhoMayNotRunScripts() {
        try (RedisServer redis = RedisServer.start()) {
            redis.command("ACL", "SETUSER", "app", "on", ">" + SECRET, "~*", "+@all", "-@scripting");
            fails(as(redis, "app:" + SECRET), ConfigurationException.class, "NOPERM", "Allow scripts");
        }
    }

    @ParameterizedTest
    @CsvSource({"yes, +info, ''", "yes, -info, ''", "no, +info, ''", "yes, +info, ?interop=redisson"})
    void aReplica(String readOnly, String rule, String parameters) {
        try (RedisServer master = RedisServer.start();
                RedisServer replica = RedisServer.start(
                        "--replicaof", "127.0.0.1", Integer.toString(master.port()), "--replica-read-only", readOnly)) {
            Acl.setUser(replica, "on >" + SECRET + " ~* &* +@all " + rule);
            fails(as(replica, "app:" + SECRET) + parameters, ConfigurationException.class, "is a replica", "master");
        }
    }

    /** Lettuce 7 on Netty 4.1 misses a class in the same way, as it sets up its event loop. */
    @Test
    void aNettyThatLacksWhatLettuceNeeds() throws Exception {
        List<URL> jars = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            jars.add(Path.of(entry).toUri().toURL());
        }
        try (RedisServer redis = RedisServer.start();
                URLClassLoader loader =
                        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
                            @Override
                            protected Class<?> findClass(String name) throws ClassNotFoundException {
                                if (name.matches("io\\.netty\\.channel\\..*(Nio|Io)EventLoopGroup")) {
                                    throw new ClassNotFoundException(name);
                                }
                                return super.findClass(name);
                            }
                        }) {
            Method connect = loader.loadClass(Holdfast.class.getName()).getMethod("connect", String.class);
            FutureTask<Object> attempt = new FutureTask<>(() -> connect.invoke(null, redis.uri()));
            Thread thread = new Thread(attempt);
            thread.setContextClassLoader(loader);
            thread.start();

            assertThat(catchThrowable(attempt::get).getCause().getCause().toString())
                    .contains("ConfigurationException", "Lettuce 7 needs Netty 4.2", "netty-bom");
        }
    }

    @Test
    void aDatabaseThatDoesNotExist() {
        try (RedisServer redis = RedisServer.start()) {
            fails(redis.uri() + "/99", ConfigurationException.class, "no database 99");
        }
    }

    @Test
    void aTlsMismatchEitherWay() {
        try (RedisServer plain = RedisServer.start();
                RedisServer tls = RedisServer.startTls()) {
            fails(
                    plain.uri().replace("redis:", "rediss:") + "?timeout=2s",
                    StoreUnavailableException.class,
                    "TLS handshake",
                    "use redis://");
            fails(tls.uri().replace("rediss:", "redis:"), StoreUnavailableException.class, "use rediss://");
        }
    }

    @Test
    void tlsWithACustomCaAndAClientCertificate(@TempDir Path directory) throws IOException {
        try (RedisServer redis = RedisServer.startTls()) {
            TestCertificate certificate = redis.certificate();
            String trusting = redis.uri() + "?tlsCa=" + certificate.certificatePem();
            Path junk = Files.writeString(directory.resolve("junk.pem"), "not a certificate");

            fails(redis.uri(), ConfigurationException.class, "certificate", "tlsCa");
            fails(redis.uri() + "?tlsCa=" + junk, ConfigurationException.class, "junk.pem", "PEM");
            works(trusting);
            redis.command("CONFIG", "SET", "tls-auth-clients", "yes");
            fails(trusting, StoreUnavailableException.class, "client certificate");
            works(trusting + "&tlsCert=" + certificate.certificatePem() + "&tlsKey=" + certificate.keyPem());
            String certified = Files.readString(certificate.certificatePem());
            Path both = Files.writeString(
                    directory.resolve("both.pem"), certified + Files.readString(certificate.keyPem()));
            works(trusting + "&tlsCert=" + both);
            fails(trusting + "&tlsCert=" + certificate.certificatePem(), ConfigurationException.class, "tlsKey");
        }
    }

    private static String as(RedisServer redis, String credentials) {
        return redis.uri().replace("://", "://" + credentials + "@");
    }

    private static void works(String uri) {
        try (Holdfast holdfast = Holdfast.connect(uri);
                Lease lease = holdfast.getMutex("x").acquireAsync().join()) {
            assertThat(lease.isValid()).isTrue();
        }
    }

    private static void fails(String uri, Class<? extends Exception> type, String... words) {
        Throwable error = catchThrowable(() -> Holdfast.connect(uri).close());

        assertThat(error).isInstanceOf(type).hasMessageContainingAll(words);
        assertThat(Throwables.getStackTrace(error)).doesNotContain(SECRET);
    }
}
