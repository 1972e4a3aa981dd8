package dev.holdfast.redis.store.config;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.util.Text;
import io.lettuce.core.SslOptions;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The PEM files of a {@code rediss://} URI. Without a CA, the JVM's trust store decides. */
record TlsFiles(
        @Nullable File ca,
        @Nullable File certificate,
        @Nullable File key) {

    /** Returns null for a URI without TLS. */
    static @Nullable TlsFiles of(StoreUri uri) {
        File certificate = file(uri, "tlsCert");
        File key = file(uri, "tlsKey");
        if (certificate == null && key != null) {
            throw StoreUri.malformed("it has a tlsKey but no tlsCert", "Give both");
        }
        TlsFiles tls = new TlsFiles(file(uri, "tlsCa"), certificate, key == null ? certificate : key);
        if (uri.scheme().startsWith("rediss")) {
            return tls;
        }
        if (tls.namesFiles()) {
            throw StoreUri.malformed(
                    "it names TLS files, but its scheme has no TLS",
                    "Use " + uri.scheme().replace("redis", "rediss") + "://");
        }
        return null;
    }

    boolean namesFiles() {
        return ca != null || key != null;
    }

    SslOptions options(Duration timeout) {
        SslOptions.Builder builder = SslOptions.builder().handshakeTimeout(timeout);
        if (ca != null) {
            builder.trustManager(ca);
        }
        if (certificate != null && key != null) {
            builder.keyManager(certificate, key, null);
        }
        SslOptions options = builder.build();
        try {
            // Lettuce reads the files only when it connects, and then blames the connection.
            options.createSslContextBuilder();
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new ConfigurationException(
                    "The TLS files "
                            + Stream.of(ca, certificate, key)
                                    .filter(Objects::nonNull)
                                    .distinct()
                                    .map(file -> Text.quote(file.getPath()))
                                    .toList()
                            + " cannot be used (" + e.getMessage()
                            + "). Give certificates as PEM, and the key as unencrypted PKCS #8 PEM, in the file of"
                            + " tlsCert or as tlsKey.",
                    e);
        }
        return options;
    }

    private static @Nullable File file(StoreUri uri, String parameter) {
        File file = uri.parameter(parameter).map(File::new).orElse(null);
        if (file != null && !(file.isFile() && file.canRead())) {
            throw new ConfigurationException("The file " + Text.quote(file.getPath())
                    + " cannot be read. Check the parameter " + parameter + ".");
        }
        return file;
    }
}
