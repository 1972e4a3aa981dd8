package dev.holdfast.redis.store.topology;

import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.redis.store.connection.Connector;
import java.net.SocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Watches the host names in a cluster's URI. The nodes know each other by their own addresses, so nothing else would
 * show that those names have moved to another cluster. Only the I/O thread may use it.
 */
final class SeedWatcher {
    private final Connector connector;
    private final Function<ServerAddress, CompletableFuture<SlotMap>> ask;
    private final Supplier<Set<ServerAddress>> members;

    /** What the names stood for when none of them led elsewhere. */
    private Set<SocketAddress> verified = Set.of();

    SeedWatcher(
            Connector connector,
            Function<ServerAddress, CompletableFuture<SlotMap>> ask,
            Supplier<Set<ServerAddress>> members) {
        this.connector = connector;
        this.ask = ask;
        this.members = members;
    }

    /** Completes, on the I/O thread, with the map of another cluster if a seed leads there and none leads to ours. */
    CompletableFuture<Optional<SlotMap>> findOtherCluster() {
        List<ServerAddress> names = connector.settings().seeds().stream()
                .filter(ServerAddress::isName)
                .toList();
        return ofThoseThatAnswer(names, connector.dialler()::addressesOf).thenCompose(answers -> {
            Set<SocketAddress> addresses =
                    answers.stream().flatMap(List::stream).collect(Collectors.toSet());
            return addresses.equals(verified)
                    ? CompletableFuture.completedFuture(Optional.empty())
                    : ofThoseThatAnswer(connector.settings().seeds(), ask).thenApply(maps -> judge(addresses, maps));
        });
    }

    private Optional<SlotMap> judge(Set<SocketAddress> addresses, List<SlotMap> maps) {
        List<SlotMap> foreign = maps.stream()
                .filter(map -> Collections.disjoint(map.members(), members.get()))
                .toList();
        if (foreign.isEmpty() && !maps.isEmpty()) {
            verified = addresses;
        }
        return foreign.size() == maps.size() ? foreign.stream().findFirst() : Optional.empty();
    }

    private <T> CompletableFuture<List<T>> ofThoseThatAnswer(
            List<ServerAddress> seeds, Function<ServerAddress, CompletableFuture<T>> question) {
        List<CompletableFuture<T>> answers = seeds.stream().map(question).toList();
        return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .handleAsync(
                        (all, someFailed) -> answers.stream()
                                .filter(answer -> !answer.isCompletedExceptionally())
                                .map(CompletableFuture::join)
                                .toList(),
                        connector.ioThread());
    }
}
