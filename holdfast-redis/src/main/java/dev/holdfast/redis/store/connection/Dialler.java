package dev.holdfast.redis.store.connection;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.redis.store.config.AccessSettings;
import dev.holdfast.redis.store.config.RedisSettings;
import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.util.Futures;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import io.lettuce.core.StaticCredentialsProvider;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.resource.SocketAddressResolver;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds the addresses and the credentials for a connection, and only then gives both to Lettuce. Left to itself,
 * Lettuce would ask for them on the I/O thread or in the common pool, and would try only one address.
 */
public final class Dialler implements AutoCloseable {
    /** Has Lettuce connect to the address that was chosen for it. */
    static final SocketAddressResolver AS_CHOSEN = new SocketAddressResolver() {
        @Override
        public SocketAddress resolve(RedisURI uri) {
            return ((Target) uri).socket;
        }
    };

    /** The server that a connection was asked for, and the address at which it was found. */
    public record Peer(ServerAddress server, SocketAddress socket) {}

    private final RedisSettings settings;
    private final IoThreads threads;
    private final BlockingLookups lookups;
    private final HostResolver resolver;
    private final boolean usersNetwork;
    private final Map<ServerAddress, HostAddresses> hosts = new ConcurrentHashMap<>();
    private final Map<RedisURI, BlockingLookups.Lookup<RedisCredentials>> logins =
            Collections.synchronizedMap(new IdentityHashMap<>());
    private final Map<StatefulConnection<?, ?>, Peer> peers = Collections.synchronizedMap(new WeakHashMap<>());

    Dialler(RedisSettings settings, AccessSettings access, IoThreads threads) {
        this.settings = settings;
        this.threads = threads;
        this.lookups = new BlockingLookups(threads.ioThread(), settings.timeout());
        this.resolver =
                new HostResolver(access.network(), threads.resources().addressResolverGroup(), threads.ioThread());
        this.usersNetwork = access.network() != null;
    }

    <C extends StatefulConnection<String, String>> CompletableFuture<C> open(
            ServerAddress server,
            RedisURI login,
            int database,
            BiFunction<StringCodec, RedisURI, CompletionStage<C>> how) {
        CompletableFuture<List<SocketAddress>> addresses = addressesOf(server).exceptionallyCompose(failure -> {
            // The user's Netty customizer may add a proxy that knows the name.
            return usersNetwork && Futures.unwrap(failure) instanceof UnknownHostException
                    ? completedFuture(List.of(InetSocketAddress.createUnresolved(server.host(), server.port())))
                    : failedFuture(failure);
        });
        return credentialsOf(login).thenCompose(credentials -> {
            Function<SocketAddress, CompletableFuture<C>> connect =
                    socket -> completedFuture(new Target(server, socket, login, credentials, database, settings))
                            .thenComposeAsync(
                                    uri -> how.apply(StringCodec.UTF8, uri),
                                    threads.resources().eventExecutorGroup());
            return addresses.thenCompose(found -> race(server, found, connect));
        });
    }

    public CompletableFuture<List<SocketAddress>> addressesOf(ServerAddress server) {
        return server.isName() || usersNetwork
                ? host(server).addresses()
                : completedFuture(List.of(new InetSocketAddress(server.host(), server.port())));
    }

    public Peer peerOf(StatefulConnection<?, ?> connection) {
        return requireNonNull(peers.get(connection));
    }

    /** Tells whether the name for which a connection was opened now leads elsewhere. Call it regularly. */
    boolean isOutdated(StatefulConnection<?, ?> connection) {
        Peer peer = peerOf(connection);
        return peer.server.isName() && host(peer.server).hasLeft(peer.socket);
    }

    /** Has the next connection to the same host try its other addresses first. */
    public void avoid(StatefulConnection<?, ?> connection) {
        Peer peer = peerOf(connection);
        host(peer.server).avoid(peer.socket);
    }

    @Override
    public void close() {
        lookups.close();
    }

    private <C extends StatefulConnection<String, String>> CompletableFuture<C> race(
            ServerAddress server,
            List<SocketAddress> addresses,
            Function<SocketAddress, CompletableFuture<C>> connect) {
        Function<SocketAddress, CompletableFuture<C>> attempt =
                socket -> certify(server, socket, certificateNames(server), connect)
                        .thenApply(connection -> {
                            peers.put(connection, new Peer(server, socket));
                            return connection;
                        });
        return new StaggeredConnect<>(addresses, attempt, threads.ioThread())
                .run()
                .thenApply(connection -> {
                    host(server).prefer(peerOf(connection).socket);
                    return connection;
                });
    }

    /**
     * A server that the cluster or the Sentinels announce by its IP address may show a certificate for a host in the
     * URI instead. That is the identity that the user trusts, and whose word led here.
     */
    private List<String> certificateNames(ServerAddress server) {
        if (settings.tls() == null || server.isName() || settings.seeds().contains(server)) {
            return List.of(server.host());
        }
        return Stream.concat(
                        Stream.of(host(server).certifiedAs, server.host()).filter(Objects::nonNull),
                        settings.seeds().stream().filter(ServerAddress::isName).map(ServerAddress::host))
                .distinct()
                .toList();
    }

    private <C> CompletableFuture<C> certify(
            ServerAddress server,
            SocketAddress socket,
            List<String> names,
            Function<SocketAddress, CompletableFuture<C>> connect) {
        String name = names.get(0);
        return connect.apply(name.equals(server.host()) ? socket : HostResolver.named(socket, name))
                .thenApply(connection -> {
                    host(server).certifiedAs = name;
                    return connection;
                })
                .exceptionallyCompose(failure -> names.size() > 1 && ErrorTranslator.isAboutCertificate(failure)
                        ? certify(server, socket, names.subList(1, names.size()), connect)
                        : failedFuture(failure));
    }

    private HostAddresses host(ServerAddress server) {
        return hosts.computeIfAbsent(server, unknown -> new HostAddresses(lookups.of(() -> resolver.resolve(server))));
    }

    private CompletableFuture<RedisCredentials> credentialsOf(RedisURI login) {
        RedisCredentialsProvider provider = login.getCredentialsProvider();
        if (provider instanceof StaticCredentialsProvider fixed) {
            return completedFuture(fixed.resolveCredentialsNow());
        }
        return logins.computeIfAbsent(
                        login,
                        unknown -> lookups.of(() ->
                                requireNonNull(provider.resolveCredentials().block(settings.timeout()), "it is empty")))
                .get()
                .exceptionallyCompose(failure -> failedFuture(new ErrorTranslator.NoCredentials(failure)));
    }

    /** A URI that leaves Lettuce nothing to look up. */
    @SuppressWarnings("serial") // It is never serialized.
    private static final class Target extends RedisURI {
        private final SocketAddress socket;

        Target(
                ServerAddress server,
                SocketAddress socket,
                RedisURI login,
                RedisCredentials credentials,
                int database,
                RedisSettings settings) {
            this.socket = socket;
            setHost(server.host());
            setPort(server.port());
            setDatabase(database);
            setTimeout(settings.timeout());
            applySsl(login);
            setCredentialsProvider(new StaticCredentialsProvider(credentials));
            // Announcing the library costs a round trip on each reconnect, and a command that may be forbidden.
            setLibraryName("");
            setLibraryVersion("");
        }
    }
}
