package dev.holdfast.spring.internal.report;

import dev.holdfast.internal.EngineAccess;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.spring.internal.config.StoreSource;
import dev.holdfast.util.Text;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The parts of a store's URI that decide whether two clients share locks, with the defaults filled in. */
record StoreAddress(
        String scheme,
        List<String> hosts,
        String path,
        Optional<String> master,
        @Nullable String prefix) {
    private static final Pattern WITH_PORT = Pattern.compile(".*:\\d+");

    /** What a password looks like when the {@code @} after it is missing. */
    private static final Pattern NO_HOST = Pattern.compile("[^\\[]*:(?!\\d+$).*", Pattern.DOTALL);

    /** A client shows its address for people, with nothing escaped. */
    private static final Pattern SHOWN =
            Pattern.compile("([^?]*)\\??(?:master=(.*?))?&?(?:prefix=(.*))?", Pattern.DOTALL);

    static StoreAddress of(EngineAccess client) {
        Matcher parts = SHOWN.matcher(client.storeAddress());
        Assert.state(parts.matches(), "A client's address has an unknown form");
        return of(new StoreUri(parts.group(1).replace("@", "%40")), parts.group(2), parts.group(3), true);
    }

    /** Leaves the prefix open if the URI's source knows nothing of Holdfast's keys. */
    static StoreAddress of(StoreSource source) {
        StoreUri uri = new StoreUri(source.uri());
        return of(
                uri,
                uri.parameter("master").orElse(null),
                uri.parameter("prefix").orElse(null),
                source.knowsPrefix());
    }

    private static StoreAddress of(
            StoreUri uri, @Nullable String master, @Nullable String prefix, boolean knowsPrefix) {
        String scheme = uri.scheme();
        boolean redis = scheme.startsWith("redis");
        if (!redis && !scheme.equals("zookeeper")) {
            return new StoreAddress(scheme, List.of(uri.hosts()), uri.path(), Optional.empty(), null);
        }
        int port = !redis ? 2181 : scheme.endsWith("-sentinel") ? 26379 : 6379;
        return new StoreAddress(
                scheme,
                Stream.of(uri.hosts().split(",", -1))
                        .map(host -> withPort(host.strip(), port))
                        .toList(),
                redis && uri.path().isEmpty() ? "0" : uri.path(),
                Optional.ofNullable(master),
                redis && knowsPrefix ? Objects.requireNonNullElse(prefix, "holdfast:") : null);
    }

    /** Judges by the text alone. One common host is enough, since lists of seeds need not be complete. */
    boolean agreesWith(StoreAddress other) {
        return scheme.startsWith("redis") == other.scheme.startsWith("redis")
                && !Collections.disjoint(comparableHosts(), other.comparableHosts())
                && path.equals(other.path)
                && master.equals(other.master)
                && (prefix == null || other.prefix == null || prefix.equals(other.prefix));
    }

    @Override
    public String toString() {
        if (scheme.equals("jdbc:datasource")) {
            return "the database of a DataSource";
        }
        String uri = scheme
                + (scheme.equals("memory") ? ":" : "://")
                + String.join(",", hosts)
                + (path.isEmpty() ? "" : "/" + path)
                + master.map(name -> "?master=" + name).orElse("");
        return Text.quote(uri) + (prefix == null ? "" : " with the prefix " + Text.quote(prefix));
    }

    private List<String> comparableHosts() {
        return hosts.stream()
                .map(host -> host.toLowerCase(Locale.ROOT).replaceFirst("^(127\\.0\\.0\\.1|\\[::1]):", "localhost:"))
                .toList();
    }

    private static String withPort(String host, int port) {
        if (NO_HOST.matcher(host).matches()) {
            return "(malformed)";
        }
        return WITH_PORT.matcher(host).matches() ? host : host + ":" + port;
    }
}
