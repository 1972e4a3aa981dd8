package dev.holdfast.zookeeper.client;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.util.Text;
import java.security.KeyStore;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.X509Util;

/** The TLS part of a URI. Its files are read at once, because ZooKeeper's client would only log what is wrong. */
public final class TlsSettings {
    public final boolean enabled;

    private final Optional<String> ca;
    private final Optional<String> identity;

    TlsSettings(StoreUri uri) {
        enabled = uri.choice("tls", "true", "false").map(Boolean::parseBoolean).orElse(false);
        ca = uri.parameter("tlsCa");
        identity = uri.parameter("tlsCert");
        if (!enabled && (ca.isPresent() || identity.isPresent())) {
            throw StoreUri.malformed("it names certificates, but TLS is off", "Add tls=true");
        }
        ca.ifPresent(file -> check("tlsCa", file, "certificates", () -> X509Util.loadTrustStore(file, "", "PEM")));
        identity.ifPresent(file -> check(
                "tlsCert",
                file,
                "a certificate and its unencrypted PKCS #8 key",
                () -> X509Util.loadKeyStore(file, "", "PEM")));
    }

    void configure(ZKClientConfig config) {
        if (!enabled) {
            return;
        }
        config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
        config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, "org.apache.zookeeper.ClientCnxnSocketNetty");
        ca.ifPresent(file -> usePem(config, "zookeeper.ssl.trustStore", file));
        identity.ifPresent(file -> usePem(config, "zookeeper.ssl.keyStore", file));
    }

    private static void usePem(ZKClientConfig config, String store, String file) {
        config.setProperty(store + ".location", file);
        config.setProperty(store + ".type", "PEM");
        config.setProperty(store + ".password", "");
    }

    private static void check(String parameter, String file, String content, Callable<KeyStore> loader) {
        String problem = "The file " + Text.quote(file) + " cannot be used for " + parameter + ". Give a PEM file of "
                + content + ".";
        int entries;
        try {
            entries = loader.call().size();
        } catch (Exception e) {
            throw new ConfigurationException(problem, e);
        }
        if (entries == 0) {
            throw new ConfigurationException(problem);
        }
    }
}
