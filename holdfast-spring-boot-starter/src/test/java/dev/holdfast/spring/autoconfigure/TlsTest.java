package dev.holdfast.spring.autoconfigure;

import static dev.holdfast.spring.autoconfigure.Runners.assertLocksIn;
import static dev.holdfast.spring.autoconfigure.Runners.assertRefused;
import static dev.holdfast.spring.autoconfigure.Runners.starter;
import static dev.holdfast.spring.autoconfigure.Runners.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.holdfast.spring.autoconfigure.Runners.Library;
import dev.holdfast.testkit.net.TestCertificate;
import dev.holdfast.testkit.redis.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class TlsTest {
    @AutoClose
    private static final RedisServer secure = RedisServer.startTls("--tls-auth-clients", "yes");

    @AutoClose
    private static final RedisServer plain = RedisServer.start();

    @ParameterizedTest
    @EnumSource
    void followsTheBundleWithItsClientCertificate(Library library) {
        assertLocksIn(
                at(secure, withBundle(with(library), secure.certificate()))
                        .withPropertyValues("spring.data.redis.ssl.bundle=redis"),
                secure::keys);
    }

    @ParameterizedTest
    @EnumSource
    void followsTheBundleOfAServiceConnection(Library library) {
        assumeFalse(Runners.bootIsBefore(3, 5), "a service connection has a bundle from Boot 3.5 on");
        PemSslStoreDetails trust =
                PemSslStoreDetails.forCertificate("file:" + secure.certificate().certificatePem());
        SslBundle bundle = SslBundle.of(new PemSslStoreBundle(
                trust.withPrivateKey("file:" + secure.certificate().keyPem()), trust));

        assertLocksIn(
                Details.standalone(secure.port(), 0)
                        .with("getSslBundle", bundle)
                        .withOnServers("getSslBundle", bundle)
                        .addTo(at(plain, with(library))),
                secure::keys);
    }

    @ParameterizedTest
    @EnumSource
    void failsRatherThanSpeakPlainText(Library library) {
        for (String property : List.of("ssl.enabled=true", "url=rediss://127.0.0.1:" + plain.port())) {
            plain.command("CONFIG", "RESETSTAT");
            at(plain, with(library))
                    .withPropertyValues("spring.data.redis." + property, "holdfast.redis.timeout=200ms")
                    .run(context -> assertThat(new ConnectFailureAnalyzer().analyze(context.getStartupFailure()))
                            .isNotNull());

            assertThat((String) plain.command("INFO", "commandstats")).doesNotContain("hello", "ping", "eval");
        }
    }

    @Test
    void aBundleThatIsSwitchedOffIsNotUsed() {
        assertLocksIn(
                at(plain, with(Library.NONE))
                        .withPropertyValues(
                                "spring.data.redis.ssl.bundle=redis", "spring.data.redis.ssl.enabled=false"),
                plain::keys);
    }

    @Test
    void aBundleOfHoldfastsOwnServesAUriAndTheApplicationsAddress() {
        ApplicationContextRunner runner =
                withBundle(starter(), secure.certificate()).withPropertyValues("holdfast.redis.ssl-bundle=redis");

        assertLocksIn(runner.withPropertyValues("holdfast.uri=" + secure.uri()), secure::keys);
        assertLocksIn(at(secure, runner), secure::keys);
        assertRefused(runner.withPropertyValues("holdfast.uri=" + plain.uri()), "rediss://");
    }

    @Test
    void anUnknownBundleIsAnError() {
        assertRefused(
                at(plain, with(Library.NONE)).withPropertyValues("spring.data.redis.ssl.bundle=typo"),
                "no SSL bundle \"typo\"");
    }

    static ApplicationContextRunner withBundle(ApplicationContextRunner runner, TestCertificate certificate) {
        return runner.withPropertyValues(
                "spring.ssl.bundle.pem.redis.truststore.certificate=file:" + certificate.certificatePem(),
                "spring.ssl.bundle.pem.redis.keystore.certificate=file:" + certificate.certificatePem(),
                "spring.ssl.bundle.pem.redis.keystore.private-key=file:" + certificate.keyPem());
    }

    private static ApplicationContextRunner at(RedisServer server, ApplicationContextRunner runner) {
        return runner.withPropertyValues("spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + server.port());
    }
}
