package dev.holdfast.redis;

import dev.holdfast.spi.StoreUri;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a Redis URI says. */
record RedisSettings(
        String host,
        int port,
        int database,
        @Nullable Tls tls,
        String user,
        String password,
        String prefix,
        boolean redisson,
        Duration timeout) {

    private static final Pattern HOST =
            Pattern.compile("(?:\\[(?<ipv6>[\\p{XDigit}:.]+)]|(?<name>[\\w.-]+))(?::(?<port>[^:,]*))?");

    static RedisSettings of(StoreUri uri) {
        // These parts are not echoed: where the @ was forgotten, they are the password.
        Matcher host = HOST.matcher(uri.hosts());
        if (!host.matches()) {
            throw StoreUri.malformed("it does not name one host", "Write it as redis://[user:password@]host:6379");
        }
        int port = host.group("port") == null ? 6379 : number(host.group("port"));
        if (port < 1 || port > 65_535) {
            throw StoreUri.malformed(
                    "its port is not a number from 1 to 65535", "Write it as redis://[user:password@]host:6379");
        }
        int database = uri.path().isEmpty() ? 0 : number(uri.path());
        if (database < 0) {
            throw StoreUri.malformed("its path is not a database number", "Write it as redis://host:6379/0");
        }
        uri.allowOnly(List.of("prefix", "interop", "timeout", "tlsCa", "tlsCert", "tlsKey"));
        String prefix = uri.parameter("prefix").orElse("holdfast:");
        if (prefix.isBlank()) {
            throw StoreUri.malformed("the prefix is blank", "Give one such as prefix=myapp:, or leave it out");
        }
        return new RedisSettings(
                host.group("name") != null ? host.group("name") : host.group("ipv6"),
                port,
                database,
                Tls.of(uri),
                uri.user(),
                uri.password(),
                prefix,
                uri.choice("interop", "redisson").isPresent(),
                uri.duration("timeout").orElse(Duration.ofSeconds(5)));
    }

    /** Returns the address for messages, which never has the credentials. */
    @Override
    public String toString() {
        return "Redis at " + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    private static int number(String text) {
        return text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
    }
}
