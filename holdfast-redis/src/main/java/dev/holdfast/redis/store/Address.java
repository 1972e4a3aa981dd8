package dev.holdfast.redis.store;

import org.jspecify.annotations.Nullable;

/** Where one server listens. */
record Address(String host, int port) {

    /** Reads an address that the cluster node here gave. A node that knows no host means "the one you asked". */
    Address neighbour(@Nullable Object otherHost, int otherPort) {
        boolean known = otherHost instanceof String name && !name.isEmpty() && !name.equals("?");
        return new Address(known ? String.valueOf(otherHost) : host, otherPort);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
