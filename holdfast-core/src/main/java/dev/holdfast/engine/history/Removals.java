package dev.holdfast.engine.history;

import dev.holdfast.Hold;
import dev.holdfast.LeaseLoss;
import dev.holdfast.engine.history.HistoryFormat.Removal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The removals that a search has met. A holder that was frozen or dead never heard of one, and reports a loss at most. */
final class Removals {
    private final Map<String, NavigableMap<Long, Removal>> byName = new HashMap<>();

    void add(Removal removal) {
        byName.computeIfAbsent(removal.name(), name -> new TreeMap<>()).put(removal.token(), removal);
    }

    /** Returns the holds as the removals ended them. Of the leases that one grant was handed on to, that is the last. */
    List<HoldRecord> applyTo(List<HoldRecord> holds) {
        Map<Removal, Long> lastTokens = new HashMap<>();
        for (HoldRecord hold : holds) {
            Removal removal = ofGrant(hold);
            if (removal != null) {
                lastTokens.merge(removal, hold.tokenOrZero(), Math::max);
            }
        }
        return holds.stream()
                .map(hold -> {
                    Removal removal = ofGrant(hold);
                    return removal != null && lastTokens.getOrDefault(removal, 0L) == hold.tokenOrZero()
                            ? endedBy(removal, hold)
                            : hold;
                })
                .toList();
    }

    private @Nullable Removal ofGrant(HoldRecord hold) {
        NavigableMap<Long, Removal> ofName = byName.get(hold.name());
        Map.Entry<Long, Removal> nearest = ofName == null ? null : ofName.floorEntry(hold.tokenOrZero());
        return nearest != null
                        && hold.tokenOrZero() - nearest.getKey()
                                <= nearest.getValue().spareTokens()
                ? nearest.getValue()
                : null;
    }

    private static HoldRecord endedBy(Removal removal, HoldRecord hold) {
        if (hold.state() == Hold.State.RELEASED) {
            return hold.keptFor(Math.max(0, Math.min(hold.kept(), removal.time() - hold.end())));
        }
        // A holder that heard of it only on waking did not hold until then.
        long end = hold.state() == Hold.State.REVOKED ? Math.min(hold.end(), removal.time()) : removal.time();
        String reason = hold.state() == Hold.State.REVOKED ? hold.detail() : removal.reason();
        return hold.endedAs(Hold.State.REVOKED, end, LeaseLoss.Reason.REVOKED, reason);
    }
}
