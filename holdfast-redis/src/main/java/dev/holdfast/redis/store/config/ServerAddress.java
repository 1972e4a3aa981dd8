package dev.holdfast.redis.store.config;

import io.netty.util.NetUtil;
import org.jspecify.annotations.Nullable;

/** Where one server listens. */
public record ServerAddress(String host, int port) {
    /** What a cluster gives as the host of a node that is to be known by a name, but has none. */
    public static final String UNKNOWN_HOST = "?";

    public boolean isName() {
        return !NetUtil.isValidIpV4Address(host) && !NetUtil.isValidIpV6Address(host);
    }

    /** Reads an address that the cluster node here gave. A node that knows no host means "the one you asked". */
    public ServerAddress neighbour(@Nullable Object otherHost, int otherPort) {
        boolean known = otherHost instanceof String name && !name.isEmpty() && !name.equals(UNKNOWN_HOST);
        return new ServerAddress(known ? String.valueOf(otherHost) : host, otherPort);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
