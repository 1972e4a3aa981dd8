package dev.holdfast.redis.store.config;

import dev.holdfast.spi.StoreUri;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a Redis URI says, apart from its credentials, which are in {@link AccessSettings}.
 *
 * @param seeds the server, the Sentinels, or some nodes of the cluster
 * @param master the name under which the Sentinels know the master, or empty
 * @param replicas how many must confirm a grant or a renewal
 * @param direct whether a release grants the lock to the next waiter, which otherwise claims it
 * @param sharded whether a single address is a proxy over shards, if the URI says
 */
public record RedisSettings(
        Layout layout,
        List<ServerAddress> seeds,
        int database,
        @Nullable TlsFiles tls,
        String master,
        String prefix,
        boolean redisson,
        int replicas,
        boolean direct,
        Optional<Boolean> sharded,
        Duration timeout) {

    private static final Pattern HOST =
            Pattern.compile("(?:\\[(?<ipv6>[\\p{XDigit}:.]+)]|(?<name>[\\w.-]+))(?::(?<port>[^:]*))?");
    private static final List<String> PARAMETERS =
            List.of("prefix", "interop", "replicas", "handoff", "timeout", "tlsCa", "tlsCert", "tlsKey");

    /** How the servers are arranged. */
    public enum Layout {
        SINGLE("", 6379, "host:6379", "sharded"),
        SENTINEL("-sentinel", 26_379, "host1:26379,host2:26379?master=NAME", "master sentinelUser sentinelPassword"),
        CLUSTER("-cluster", 6379, "host1:6379,host2:6379", "");

        private final String suffix;
        private final int port;
        private final String example;
        private final String parameters;

        Layout(String suffix, int port, String example, String parameters) {
            this.suffix = suffix;
            this.port = port;
            this.example = example;
            this.parameters = parameters;
        }

        public String scheme(boolean tls) {
            return (tls ? "rediss" : "redis") + suffix;
        }

        private String advice() {
            return "Write it as " + scheme(false) + "://[user:password@]" + example;
        }
    }

    public static List<String> schemes() {
        return Stream.of(Layout.values())
                .flatMap(layout -> Stream.of(layout.scheme(false), layout.scheme(true)))
                .toList();
    }

    public static RedisSettings of(StoreUri uri) {
        Layout layout = Stream.of(Layout.SENTINEL, Layout.CLUSTER)
                .filter(candidate -> uri.scheme().endsWith(candidate.suffix))
                .findFirst()
                .orElse(Layout.SINGLE);
        List<ServerAddress> seeds = seeds(uri, layout);
        int database = uri.path().isEmpty() ? 0 : number(uri.path());
        if (database < 0) {
            throw StoreUri.malformed("its path is not a database number", "Write it as redis://host:6379/0");
        }
        if (database > 0 && layout == Layout.CLUSTER) {
            throw StoreUri.malformed("it names a database of a cluster", "Leave it out, and keep apart by ?prefix=");
        }
        uri.allowOnly(Stream.concat(PARAMETERS.stream(), Stream.of(layout.parameters.split(" ", -1)))
                .filter(name -> !name.isEmpty())
                .toList());
        String master = uri.parameter("master").orElse("");
        if (layout == Layout.SENTINEL && master.isBlank()) {
            throw StoreUri.malformed("it does not name the master that the Sentinels watch", layout.advice());
        }
        String prefix = uri.parameter("prefix").orElse("holdfast:");
        if (prefix.isBlank()) {
            throw StoreUri.malformed("the prefix is blank", "Give one such as prefix=myapp:, or leave it out");
        }
        String replicas = uri.parameter("replicas").orElse("0");
        if (number(replicas) < 0) {
            throw StoreUri.malformed("replicas is " + Text.quote(replicas), "Give a number, such as replicas=1");
        }
        boolean redisson = uri.choice("interop", "redisson").isPresent();
        boolean direct = uri.choice("handoff", "claimed", "direct").equals(Optional.of("direct"));
        if (direct && (redisson || number(replicas) > 0)) {
            throw StoreUri.malformed(
                    redisson
                            ? "handoff=direct would never leave the lock free for Redisson's waiters"
                            : "handoff=direct would grant before the replicas have confirmed",
                    "Leave out handoff or " + (redisson ? "interop" : "replicas"));
        }
        return new RedisSettings(
                layout,
                seeds,
                database,
                TlsFiles.of(uri),
                master,
                prefix,
                redisson,
                number(replicas),
                direct,
                uri.choice("sharded", "true", "false").map(Boolean::valueOf),
                uri.duration("timeout").orElse(Duration.ofSeconds(5)));
    }

    /** No message repeats these parts: where the @ was forgotten, they are the password. */
    private static List<ServerAddress> seeds(StoreUri uri, Layout layout) {
        if (layout == Layout.SINGLE && uri.hosts().contains(",")) {
            throw StoreUri.malformed(
                    "it does not name one host", "For several, use redis-sentinel:// or redis-cluster://");
        }
        List<ServerAddress> seeds = new ArrayList<>();
        for (String part : uri.hosts().split(",", -1)) {
            Matcher host = HOST.matcher(part.strip());
            if (!host.matches()) {
                String cause = layout == Layout.SINGLE ? "it does not name one host" : "it has no list of hosts";
                throw StoreUri.malformed(cause, layout.advice());
            }
            int port = host.group("port") == null ? layout.port : number(host.group("port"));
            if (port < 1 || port > 65_535) {
                throw StoreUri.malformed("its port is not a number from 1 to 65535", layout.advice());
            }
            seeds.add(new ServerAddress(host.group("name") != null ? host.group("name") : host.group("ipv6"), port));
        }
        return seeds.stream().distinct().toList();
    }

    private static int number(String text) {
        return text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
    }
}
