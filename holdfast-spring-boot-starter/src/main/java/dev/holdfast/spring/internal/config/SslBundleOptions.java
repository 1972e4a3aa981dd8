package dev.holdfast.spring.internal.config;

import dev.holdfast.ConfigurationException;
import dev.holdfast.util.Text;
import io.lettuce.core.SslOptions;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.ssl.NoSuchSslBundleException;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;

/** Turns Boot's SSL bundles into Lettuce's options. */
final class SslBundleOptions {

    private SslBundleOptions() {}

    static SslOptions named(String name, BeanFactory beans) {
        SslBundles bundles = beans.getBeanProvider(SslBundles.class).getIfAvailable();
        String missing =
                "There is no SSL bundle " + Text.quote(name) + " for Redis. Define it under spring.ssl.bundle.";
        if (bundles == null) {
            throw new ConfigurationException(missing);
        }
        try {
            return of(bundles.getBundle(name));
        } catch (NoSuchSslBundleException e) {
            throw new ConfigurationException(missing, e);
        }
    }

    static SslOptions of(SslBundle bundle) {
        SslOptions.Builder options = SslOptions.builder()
                .keyManager(bundle.getManagers().getKeyManagerFactory())
                .trustManager(bundle.getManagers().getTrustManagerFactory());
        if (bundle.getOptions().getCiphers() != null) {
            options.cipherSuites(bundle.getOptions().getCiphers());
        }
        if (bundle.getOptions().getEnabledProtocols() != null) {
            options.protocols(bundle.getOptions().getEnabledProtocols());
        }
        return options.build();
    }
}
