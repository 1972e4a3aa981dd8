package dev.holdfast.cli.view;

import dev.holdfast.Contention;
import dev.holdfast.History;
import dev.holdfast.Hold;

/** The JSON form of the history. Scripts rely on these field names, which Spring's endpoint shares. */
public final class HistoryJson {
    private HistoryJson() {}

    /** Describes the calls of a period, and how complete they are. */
    public static Json of(History history) {
        return new Json()
                .put("readAt", history.readAt())
                .put("keptSince", history.keptSince().orElse(null))
                .put("full", history.isFull())
                .put("dropped", history.dropped())
                .put("more", history.hasMore())
                .put("holds", history.holds().stream().map(HistoryJson::hold).toList());
    }

    /** Describes the waiting for one name. */
    public static Json of(Contention name) {
        return new Json()
                .put("name", name.name())
                .put("waits", name.waits())
                .put("notGranted", name.notGranted())
                .put("totalWaitMillis", name.totalWait().toMillis())
                .put("longestWaitMillis", name.longestWait().toMillis());
    }

    private static Json hold(Hold hold) {
        return new Json()
                .put("name", hold.name())
                .put("state", HistoryTables.word(hold.state()))
                .put("lossReason", hold.lossReason().map(HistoryTables::word).orElse(null))
                .put("explanation", hold.explanation().orElse(null))
                .put(
                        "token",
                        hold.token().isPresent() ? Long.toString(hold.token().getAsLong()) : null)
                .put("clientName", hold.clientName())
                .put("host", hold.host())
                .put("pid", hold.pid())
                .put("thread", hold.thread())
                .put("mode", LockTables.word(hold.mode()))
                .put("permits", hold.permits())
                .put("asked", hold.asked())
                .put("waitedMillis", hold.waited().toMillis())
                .put("granted", hold.granted().orElse(null))
                .put("ended", hold.ended().orElse(null));
    }
}
