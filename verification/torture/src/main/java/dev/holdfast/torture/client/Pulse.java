package dev.holdfast.torture.client;

import dev.holdfast.torture.history.Target;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** When each name and each client last had a grant or a renewal. The conductor reads it while the run goes on. */
public final class Pulse {
    private static final int NAMES = Target.values().length;
    private static final int MOST_CLIENTS = 64;

    private final SharedWords times;

    /** Opens the pulse of the run that has this directory. */
    public Pulse(Path directory) {
        times = new SharedWords(directory.resolve("pulse.shared"), NAMES + MOST_CLIENTS);
    }

    /** Returns those of these names and clients that have had nothing since this time. */
    public List<String> silentSince(long time, Collection<Target> targets, int clients) {
        return Stream.concat(
                        targets.stream()
                                .filter(target -> times.get(indexOf(target)) < time)
                                .map(Target::name),
                        IntStream.range(0, clients)
                                .filter(i -> times.get(NAMES + i) < time)
                                .mapToObj(i -> "client " + i))
                .toList();
    }

    void beat(int client, Target target, long time) {
        times.set(indexOf(target), time);
        times.set(NAMES + client, time);
    }

    @SuppressWarnings("EnumOrdinal") // Every process of a run has the same classes.
    private static int indexOf(Target target) {
        return target.ordinal();
    }
}
