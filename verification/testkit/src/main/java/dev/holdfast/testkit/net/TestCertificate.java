package dev.holdfast.testkit.net;

import dev.holdfast.testkit.process.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate for {@code localhost} and 127.0.0.1. It is its own CA, and serves a client too. */
public final class TestCertificate {
    private static final String ALIAS = "test";
    private static final String PASSWORD = "throw-away";

    private final Path certificatePem;
    private final Path keyPem;
    private final SSLContext sslContext;

    /** Makes a new one, with its files in {@code directory}. */
    public TestCertificate(Path directory) {
        certificatePem = directory.resolve("certificate.pem");
        keyPem = directory.resolve("key.pem");
        try {
            KeyStore keys = generate(directory.resolve("keys.p12"));
            writePem(certificatePem, "CERTIFICATE", keys.getCertificate(ALIAS).getEncoded());
            writePem(
                    keyPem,
                    "PRIVATE KEY",
                    keys.getKey(ALIAS, PASSWORD.toCharArray()).getEncoded());
            sslContext = contextOf(keys);
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Cannot make a certificate in " + directory, e);
        }
    }

    /** Returns the PEM file of the certificate, which is what a client has to trust. */
    public Path certificatePem() {
        return certificatePem;
    }

    /** Returns the PEM file of the private key, in unencrypted PKCS #8. */
    public Path keyPem() {
        return keyPem;
    }

    /** Returns a context that trusts this certificate alone, and presents it when asked. */
    public SSLContext sslContext() {
        return sslContext;
    }

    private static KeyStore generate(Path file) throws IOException, GeneralSecurityException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair", "-alias", ALIAS, "-keyalg", "EC", "-dname", "CN=localhost"));
        command.addAll(List.of("-ext", "san=dns:localhost,ip:" + Sockets.HOST, "-ext", "bc=ca:true"));
        command.addAll(List.of("-startdate", "-1d", "-validity", "30", "-J-XX:TieredStopAtLevel=1"));
        command.addAll(List.of("-storetype", "PKCS12", "-keystore", file.toString(), "-storepass", PASSWORD));
        Processes.run(command);
        return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    }

    private static void writePem(Path file, String label, byte[] der) throws IOException {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        Files.writeString(file, "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n");
    }

    private static SSLContext contextOf(KeyStore keys) throws GeneralSecurityException {
        KeyManagerFactory identity = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        identity.init(keys, PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(keys);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(identity.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
