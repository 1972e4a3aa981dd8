package dev.holdfast.redis.store.connection;

import dev.holdfast.redis.store.config.ServerAddress;
import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.ClientResources;
import io.netty.resolver.AddressResolverGroup;
import io.netty.resolver.HostsFileEntriesResolver;
import io.netty.resolver.ResolvedAddressTypes;
import io.netty.util.concurrent.EventExecutor;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds every address of a host, by the user's resolvers or else by Lettuce's. It blocks. */
final class HostResolver {
    private static final Logger log = LoggerFactory.getLogger(HostResolver.class);

    private final @Nullable ClientResources network;
    private final AddressResolverGroup<?> group;
    private final EventExecutor ioThread;

    HostResolver(@Nullable ClientResources network, AddressResolverGroup<?> group, EventExecutor ioThread) {
        this.network = network;
        this.group = group;
        this.ioThread = ioThread;
    }

    List<SocketAddress> resolve(ServerAddress address) throws UnknownHostException, InterruptedException {
        SocketAddress mapped = network == null
                ? InetSocketAddress.createUnresolved(address.host(), address.port())
                : network.socketAddressResolver().resolve(RedisURI.create(address.host(), address.port()));
        if (!(mapped instanceof InetSocketAddress name && name.isUnresolved())) {
            return List.of(mapped);
        }
        List<SocketAddress> labelled = new ArrayList<>();
        for (SocketAddress found : find(name)) {
            labelled.add(named(found, name.getHostString()));
        }
        return labelled;
    }

    /** Returns the same address under the name that TLS is to find in the certificate. */
    static SocketAddress named(SocketAddress address, String host) {
        if (!(address instanceof InetSocketAddress inet)
                || inet.isUnresolved()
                || inet.getHostString().equals(host)) {
            return address;
        }
        try {
            return new InetSocketAddress(
                    InetAddress.getByAddress(host, inet.getAddress().getAddress()), inet.getPort());
        } catch (UnknownHostException wrongLength) {
            throw new IllegalArgumentException(wrongLength);
        }
    }

    /** Netty's DNS client goes first, where there is one, because it keeps an answer no longer than DNS allows. */
    private List<? extends SocketAddress> find(InetSocketAddress name)
            throws UnknownHostException, InterruptedException {
        if (!isLeftToTheJvm(name.getHostString())) {
            try {
                return group.getResolver(ioThread).resolveAll(name).get();
            } catch (ExecutionException e) {
                log.debug("Netty did not resolve {}, so the JVM is asked", name, e);
            }
        }
        return Stream.of(InetAddress.getAllByName(name.getHostString()))
                .map(ip -> new InetSocketAddress(ip, name.getPort()))
                .toList();
    }

    /** Netty's DNS client reads the system's hosts file only once, and the JVM's own not at all. */
    private boolean isLeftToTheJvm(String host) {
        return group.getClass().getName().startsWith("io.netty.resolver.dns.")
                && (System.getProperty("jdk.net.hosts.file") != null
                        || HostsFileEntriesResolver.DEFAULT.address(host, ResolvedAddressTypes.IPV4_PREFERRED) != null);
    }
}
