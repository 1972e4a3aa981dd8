package dev.holdfast.engine.admin;

import dev.holdfast.LockHolder;
import dev.holdfast.LockMode;
import dev.holdfast.LockState;
import dev.holdfast.LockWaiter;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Place;
import dev.holdfast.spi.Share;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A name's state, put together from the store's record and the clients' notices. */
record LockSnapshot(
        String name, Optional<LockMode> mode, OptionalInt size, List<LockHolder> holders, List<LockWaiter> waiters)
        implements LockState {
    static final int LIMIT = 1000;

    static LockSnapshot of(String name, Occupancy stored, List<Place> noticed) {
        // During a downgrade the writer counts, and it comes first in the order of modes.
        Optional<Share> share = stored.holders().stream().map(Holder::share).min(Comparator.comparing(Share::mode));
        Set<String> known = Stream.concat(
                        stored.queue().stream().map(Place::id),
                        stored.holders().stream()
                                .flatMap(holder ->
                                        Stream.ofNullable(holder.entry()).map(Holder.Entry::id)))
                .collect(Collectors.toSet());
        Stream<Place> inClients = noticed.stream()
                .filter(place -> !known.contains(place.id()))
                .sorted(Comparator.comparing(Place::since));
        return new LockSnapshot(
                name,
                share.map(Share::mode),
                share.filter(held -> held.mode() == LockMode.PERMITS).stream()
                        .mapToInt(Share::size)
                        .findAny(),
                stored.holders().stream()
                        .sorted(Comparator.comparingLong(
                                holder -> holder.token().orElse(0)))
                        .map(LockHolder.class::cast)
                        .toList(),
                Stream.concat(stored.queue().stream(), inClients)
                        .limit(LIMIT)
                        .map(LockWaiter.class::cast)
                        .toList());
    }
}
