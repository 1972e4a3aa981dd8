package dev.holdfast.zookeeper.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.spi.StoreUri;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.PathUtils;
import org.apache.zookeeper.common.ZKConfig;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;

/** What a {@code zookeeper://} URI says. */
public final class ZooKeeperSettings {
    private static final List<String> PARAMETERS = List.of("acl", "timeout", "tls", "tlsCa", "tlsCert");
    private static final Pattern HOST = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");
    private static final Pattern ACL_ENTRY = Pattern.compile("(\\w+):(.*):([rwcda]+)");
    /** In the order of their bits in {@link ZooDefs.Perms}. */
    private static final String PERMISSIONS = "rwcda";
    /** ZooKeeper's client waits up to a second before it reconnects, which a shorter session might not survive. */
    private static final int MIN_SESSION_MILLIS = 4000;

    private static final int MAX_SESSION_MILLIS = 86_400_000;
    /** A longer reply costs the connection, and the default of 1 MB is the listing of only 24,000 nodes. */
    private static final int MAX_REPLY_BYTES = 16 << 20;

    public final String hosts;
    public final NodePaths layout;
    public final List<ACL> acl;
    public final Duration timeout;
    public final int sessionMillis;
    public final TlsSettings tls;

    private final String credentials;

    public ZooKeeperSettings(StoreUri uri, Duration leaseTime) {
        if (uri.parameter("tlsKey").isPresent()) {
            throw StoreUri.malformed("ZooKeeper's client takes no tlsKey", "Put the key into the file of tlsCert");
        }
        uri.allowOnly(PARAMETERS);
        hosts = Stream.of(uri.hosts().split(",", -1))
                .map(ZooKeeperSettings::host)
                .collect(Collectors.joining(","));
        layout = new NodePaths(root(uri.path()));
        if (uri.user().isEmpty() != uri.password().isEmpty()) {
            throw StoreUri.malformed(
                    "it has only one of a user and a password", "Write zookeeper://user:password@host");
        }
        credentials = uri.user().isEmpty() ? "" : uri.user() + ":" + uri.password();
        String entries = uri.parameter("acl").orElse(hasPassword() ? "auth::cdrwa" : "world:anyone:cdrwa");
        // ZooKeeper asks the list whether it contains null, which List.of's lists refuse to answer.
        acl = Stream.of(entries.split(",", -1))
                .map(ZooKeeperSettings::aclEntry)
                .collect(Collectors.toCollection(ArrayList::new));
        timeout = uri.duration("timeout").orElse(Duration.ofSeconds(5));
        sessionMillis = (int) Math.min(Math.max(leaseTime.toMillis(), MIN_SESSION_MILLIS), MAX_SESSION_MILLIS);
        tls = new TlsSettings(uri);
    }

    public boolean hasPassword() {
        return !credentials.isEmpty();
    }

    public void authenticate(ZooKeeper handle) {
        if (hasPassword()) {
            handle.addAuthInfo("digest", credentials.getBytes(UTF_8));
        }
    }

    public ZKClientConfig clientConfig() {
        ZKClientConfig config = new ZKClientConfig();
        // Closing is the only call that blocks, so this bounds that alone.
        config.setProperty(ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, "1000");
        int replyBytes = Math.max(MAX_REPLY_BYTES, Integer.getInteger(ZKConfig.JUTE_MAXBUFFER, 0));
        config.setProperty(ZKConfig.JUTE_MAXBUFFER, Integer.toString(replyBytes));
        if (System.getProperty("java.security.auth.login.config") == null) {
            // Spares each connection a reverse look-up of the server's name.
            config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
        }
        tls.configure(config);
        return config;
    }

    private static String host(String text) {
        Matcher parts = HOST.matcher(text.strip());
        int port = !parts.matches() ? 0 : parts.group(2) == null ? 2181 : Integer.parseInt(parts.group(2));
        if (port < 1 || port > 65_535) {
            // It is not quoted, because a password that lacks its @ ends up here.
            throw StoreUri.malformed(
                    "a server is not a host with an optional port", "Write zookeeper://host1:2181,host2:2181/path");
        }
        return parts.group(1) + ":" + port;
    }

    private static String root(String path) {
        String root = path.isEmpty() ? "/holdfast" : "/" + path.replaceFirst("/$", "");
        try {
            PathUtils.validatePath(root);
        } catch (IllegalArgumentException e) {
            throw StoreUri.malformed(Text.quote(root) + " is no path in ZooKeeper", "Write one such as /apps/locks");
        }
        if (root.equals("/") || (root + "/").startsWith("/zookeeper/")) {
            throw StoreUri.malformed(Text.quote(root) + " is ZooKeeper's own", "Write a path such as /apps/locks");
        }
        return root;
    }

    private static ACL aclEntry(String text) {
        Matcher parts = ACL_ENTRY.matcher(text);
        if (!parts.matches()) {
            throw StoreUri.malformed(
                    "an entry of acl is not scheme:id:permissions", "Write it as acl=auth::cdrwa,world:anyone:r");
        }
        int bits = parts.group(3).chars().map(c -> 1 << PERMISSIONS.indexOf(c)).reduce(0, (a, b) -> a | b);
        return new ACL(bits, new Id(parts.group(1), parts.group(2)));
    }
}
