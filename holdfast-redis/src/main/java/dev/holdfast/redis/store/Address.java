package dev.holdfast.redis.store;

import io.netty.util.NetUtil;
import org.jspecify.annotations.Nullable;

/** Where one server listens. */
record Address(String host, int port) {
    /** What a cluster gives as the host of a node that is to be known by a name, but has none. */
    static final String UNKNOWN_HOST = "?";

    boolean isName() {
        return !NetUtil.isValidIpV4Address(host) && !NetUtil.isValidIpV6Address(host);
    }

    /** Reads an address that the cluster node here gave. A node that knows no host means "the one you asked". */
    Address neighbour(@Nullable Object otherHost, int otherPort) {
        boolean known = otherHost instanceof String name && !name.isEmpty() && !name.equals(UNKNOWN_HOST);
        return new Address(known ? String.valueOf(otherHost) : host, otherPort);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
