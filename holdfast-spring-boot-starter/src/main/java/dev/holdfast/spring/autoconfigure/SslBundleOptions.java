package dev.holdfast.spring.autoconfigure;

import dev.holdfast.ConfigurationException;
import dev.holdfast.util.Text;
import io.lettuce.core.SslOptions;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;

/** Turns Boot's SSL bundles into Lettuce's options. */
final class SslBundleOptions {

    private SslBundleOptions() {}

    static SslOptions named(String name, BeanFactory beans) {
        SslBundles bundles = beans.getBeanProvider(SslBundles.class).getIfAvailable();
        if (bundles == null || !bundles.getBundleNames().contains(name)) {
            throw new ConfigurationException(
                    "There is no SSL bundle " + Text.quote(name) + " for Redis. Define it under spring.ssl.bundle.");
        }
        return of(bundles.getBundle(name));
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
