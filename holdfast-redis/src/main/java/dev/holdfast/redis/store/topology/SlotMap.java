package dev.holdfast.redis.store.topology;

import dev.holdfast.redis.store.config.ServerAddress;
import io.lettuce.core.cluster.SlotHash;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One node's answer to {@code CLUSTER SLOTS}. Lettuce's parser refuses the empty host by which a node means itself, and
 * takes quadratic time over a fragmented cluster.
 *
 * @param ranges in the order of their slots
 * @param members the masters and their replicas
 */
record SlotMap(ServerAddress source, List<Range> ranges, Set<ServerAddress> members) {

    /** Both ends belong to it. */
    record Range(int first, int last, ServerAddress master) {}

    static SlotMap read(ServerAddress source, List<Object> reply) {
        List<Range> ranges = new ArrayList<>();
        Set<ServerAddress> members = new LinkedHashSet<>();
        for (Object entry : reply) {
            List<?> parts = (List<?>) entry;
            List<ServerAddress> servers = parts.stream()
                    .skip(2)
                    .map(server -> (List<?>) server)
                    .map(server -> source.neighbour(hostOf(server), number(server.get(1))))
                    .toList();
            ranges.add(new Range(number(parts.get(0)), number(parts.get(1)), servers.get(0)));
            members.addAll(servers);
        }
        ranges.sort(Comparator.comparingInt(Range::first));
        return new SlotMap(source, ranges, members);
    }

    /** Returns the master of each slot that has one. */
    @Nullable
    ServerAddress[] bySlot() {
        @Nullable ServerAddress[] masters = new ServerAddress[SlotHash.SLOT_COUNT];
        ranges.forEach(range -> Arrays.fill(masters, range.first, range.last + 1, range.master));
        return masters;
    }

    /** After the host, the port and the id come the node's other endpoints, each after its kind. */
    private static @Nullable Object hostOf(List<?> server) {
        if (ServerAddress.UNKNOWN_HOST.equals(server.get(0))
                && server.size() > 3
                && server.get(3) instanceof List<?> more) {
            int ip = more.indexOf("ip");
            return ip < 0 ? null : more.get(ip + 1);
        }
        return server.get(0);
    }

    private static int number(Object reply) {
        return Math.toIntExact((Long) reply);
    }
}
