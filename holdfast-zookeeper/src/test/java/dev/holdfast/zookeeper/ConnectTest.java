package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.contract.support.Clients;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.DiagnosableStore.Finding.Level;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.net.TestCertificate;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.zookeeper.ZooKeeperEnsemble;
import dev.holdfast.zookeeper.client.ZooKeeperSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.curator.test.InstanceSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** URIs, authentication, ACLs and TLS. */
class ConnectTest {
    private final ZooKeeperFixture zooKeeper = ZooKeeperFixture.SHARED;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "zookeeper:///path | a server is not a host",
                "zookeeper://127.0.0.1:1,/path | a server is not a host",
                "zookeeper://127.0.0.1:99999 | a server is not a host",
                "zookeeper://user:secret | a server is not a host",
                "zookeeper://secret@127.0.0.1:1 | only one of a user and a password",
                "zookeeper://127.0.0.1:1/a//b | is no path",
                "zookeeper://127.0.0.1:1/zookeeper/locks | ZooKeeper's own",
                "zookeeper://127.0.0.1:1?prefix=a | is unknown",
                "zookeeper://127.0.0.1:1?acl=digest:user:secret | scheme:id:permissions",
                "zookeeper://127.0.0.1:1?tlsCa=ca.pem | Add tls=true",
                "zookeeper://127.0.0.1:1?tls=true&tlsKey=key.pem | into the file of tlsCert",
                "zookeeper://127.0.0.1:1?tls=true&tlsCa=missing.pem | missing.pem"
            })
    void aWrongUriIsRefusedBeforeItIsUsed(String uri, String cause) {
        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> new ZooKeeperSettings(new StoreUri(uri), ofSeconds(30)))
                .withMessageContaining(cause)
                .withMessageNotContaining("secret");
    }

    @Test
    void portsAndThePathHaveDefaults() {
        ZooKeeperSettings settings =
                new ZooKeeperSettings(new StoreUri("zookeeper://one, two:2182,[::1]"), ofSeconds(1));
        assertThat(settings.hosts).isEqualTo("one:2181,two:2182,[::1]:2181");
        assertThat(settings.layout.root()).isEqualTo("/holdfast");
        assertThat(settings.sessionMillis).isEqualTo(4000);
    }

    @Test
    void aServerThatIsDownIsNamedAndLeavesNoThread() {
        try (Clients clients = new Clients(zooKeeper);
                FaultProxy proxy = FaultProxy.opaque(zooKeeper.port())) {
            proxy.refuse();
            assertThatExceptionOfType(StoreUnavailableException.class)
                    .isThrownBy(() ->
                            Holdfast.connect("zookeeper://user:secret@127.0.0.1:" + proxy.port() + "?timeout=300ms"))
                    .withMessageContaining("127.0.0.1:" + proxy.port())
                    .withMessageNotContaining("secret");
        }
    }

    @Test
    void aPasswordKeepsEveryoneElseOut() throws InterruptedException {
        String uri = zooKeeper.uri("app:se:cr@t@", "/private/locks");
        try (Holdfast first = Holdfast.connect(uri);
                Holdfast second = Holdfast.connect(uri)) {
            CompletableFuture<Reason> loss = Scenario.lossOf(first.getMutex("a").acquire());
            assertThat(second.getMutex("a").tryAcquire()).isEmpty();
            assertThat(second.admin().forceRelease("a", "test")).isOne();
            assertThat(resultOf(loss)).isEqualTo(Reason.REVOKED);
            assertThat(levels(first)).containsEntry("access", Level.OK).containsEntry("encryption", Level.WARNING);
        }
        for (String stranger : List.of("", "app:wrong@")) {
            assertThatExceptionOfType(ConfigurationException.class)
                    .isThrownBy(() -> Holdfast.connect(zooKeeper.uri(stranger, "/private/locks")))
                    .withMessageContaining("user and password")
                    .withMessageNotContaining("wrong");
        }
    }

    @Test
    void anAclCanLetOthersLookButNotLock() throws InterruptedException {
        try (Holdfast owner = Holdfast.connect(zooKeeper.uri("app:secret@", "/shown?acl=auth::cdrwa,world:anyone:r"));
                Holdfast guest = Holdfast.connect(zooKeeper.uri("", "/shown"));
                Lease lease = owner.getMutex("a").acquire()) {
            assertThat(guest.getMutex("a").holder().orElseThrow().token()).hasValue(lease.token());
            assertThat(guest.admin().list("*", 10).locks()).hasSize(1);
            assertThat(guest.admin().deadlocks()).isEmpty();
            assertThatExceptionOfType(ConfigurationException.class)
                    .isThrownBy(() -> guest.getMutex("b").tryAcquire())
                    .withMessageContaining("denies");
        }
    }

    @Test
    void anAclThatNeedsAUserIsRefusedWithoutOne() {
        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> Holdfast.connect(zooKeeper.uri("", "/nobody?acl=auth::cdrwa")))
                .withMessageContaining("has authenticated");
    }

    @Test
    void aJaasFileForSomethingElseIsIgnored(@TempDir Path directory) throws Exception {
        Path file = Files.writeString(directory.resolve("jaas.conf"), "Other { example.Module required; };");
        try (ChildJvm child = ChildJvm.start(WithJaas.class, zooKeeper.uri("", "/jaas?timeout=30s"), file.toString())) {
            assertThat(child.awaitLine("locked ")).isEqualTo("locked true");
        }
    }

    @Test
    void oneOpenServerIsWorthTwoWarnings() {
        try (Holdfast client = Holdfast.connect(zooKeeper.uri())) {
            assertThat(levels(client))
                    .isEqualTo(Map.of(
                            "ensemble",
                            Level.WARNING,
                            "access",
                            Level.WARNING,
                            "session",
                            Level.OK,
                            "encryption",
                            Level.OK));
        }
    }

    @Test
    void tlsChecksBothSides(@TempDir Path directory) throws Exception {
        TestCertificate certificate = new TestCertificate(directory);
        Path ca = certificate.certificatePem();
        Path identity = Files.writeString(
                directory.resolve("identity.pem"), Files.readString(ca) + Files.readString(certificate.keyPem()));
        int port = InstanceSpec.getRandomPort();
        try (ZooKeeperEnsemble server = ZooKeeperEnsemble.start(
                1,
                "secureClientPortAddress=127.0.0.1",
                "secureClientPort=" + port,
                "serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
                "ssl.keyStore.location=" + identity,
                "ssl.trustStore.location=" + ca)) {
            String uri = ZooKeeperEnsemble.uriOf(port) + "?tls=true&acl=auth::cdrwa";
            try (Holdfast client = Holdfast.connect(uri + "&timeout=30s&tlsCa=" + ca + "&tlsCert=" + identity)) {
                client.getMutex("a").acquire().close();
                assertThat(levels(client)).containsEntry("encryption", Level.OK).containsEntry("access", Level.OK);
            }
            for (String half : List.of("&tlsCa=" + ca, "&tlsCert=" + identity)) {
                assertThatExceptionOfType(StoreUnavailableException.class)
                        .isThrownBy(() -> Holdfast.connect(uri + "&timeout=1s" + half))
                        .withMessageContaining("certificates");
            }
            assertThatExceptionOfType(ConfigurationException.class)
                    .isThrownBy(() -> Holdfast.connect(uri + "&tlsCert=" + ca))
                    .withMessageContaining("PKCS #8");
        }
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("zkNetty")));
    }

    private static Map<String, Level> levels(Holdfast client) {
        return resultOf(Scenario.storeOf(client).examine()).stream()
                .collect(Collectors.toMap(Finding::topic, Finding::level));
    }

    static final class WithJaas {
        public static void main(String[] arguments) throws InterruptedException {
            System.setProperty("java.security.auth.login.config", arguments[1]);
            boolean locked;
            try (Holdfast client = Holdfast.connect(arguments[0]);
                    Lease lease = client.getMutex("a").acquire()) {
                locked = lease.isValid();
            }
            System.out.println("locked " + locked);
        }
    }
}
