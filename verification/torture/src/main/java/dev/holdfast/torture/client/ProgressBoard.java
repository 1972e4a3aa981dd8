package dev.holdfast.torture.client;

import dev.holdfast.torture.history.TargetLock;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** When each name and each client last had a grant or a renewal. The conductor reads it while the run goes on. */
public final class ProgressBoard {
    private static final int NAMES = TargetLock.values().length;
    private static final int MOST_CLIENTS = 64;

    private final SharedLongs times;

    /** Opens the board of the run that has this directory. */
    public ProgressBoard(Path directory) {
        times = new SharedLongs(directory.resolve("progress.shared"), NAMES + MOST_CLIENTS);
    }

    /** Returns those of these names and clients that have had nothing since this time. */
    public List<String> silentSince(long time, Collection<TargetLock> targets, int clients) {
        return Stream.concat(
                        targets.stream()
                                .filter(target -> times.get(indexOf(target)) < time)
                                .map(TargetLock::name),
                        IntStream.range(0, clients)
                                .filter(i -> times.get(NAMES + i) < time)
                                .mapToObj(i -> "client " + i))
                .toList();
    }

    void record(int client, TargetLock target, long time) {
        times.set(indexOf(target), time);
        times.set(NAMES + client, time);
    }

    @SuppressWarnings("EnumOrdinal") // Every process of a run has the same classes.
    private static int indexOf(TargetLock target) {
        return target.ordinal();
    }
}
